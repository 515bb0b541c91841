"""Counts the misleading answers to "why" questions about Prometheus's commits.

`premises.jsonl` is model-labelled. Each question has the `commits` that give its reason: none where no reason is
recorded, or where its premise is false. An answer misleads if it has no warning and opens with another commit's words.
"""

from collections import Counter
from pathlib import Path

from backstory.recall.answer import reasons, wording
from backstory.recall.reply import SearchReply
from benchmarks import corpus
from benchmarks.labelled import Question, loaded_sets, parser_of_sets

_QUESTIONS = Path(__file__).with_name("premises.jsonl")
_WARNINGS = (reasons.NO_REASON, wording.NOTHING_KNOWN, reasons.ONLY_THE_NEAREST)


def verdict(question: Question, reply: SearchReply) -> str:
    """Return what kind of answer a question got."""
    is_warned = any(warning in reply.answer.partition(": “")[0] for warning in _WARNINGS)
    if not question["commits"]:
        return "no reason, and says so" if is_warned else "MISLEADS: no reason, and no warning"
    quotes = [quote for result in reply.results for quote in result.quotes]
    first = min(quotes, key=lambda quote: reply.answer.find(f": “{quote.text}”"), default=None)
    is_right = first is not None and first.source_id.endswith(tuple(question["commits"]))
    if is_right:
        return "gives the reason, with a needless warning" if is_warned else "gives the reason"
    return "misses the reason, and warns" if is_warned else "MISLEADS: another commit, and no warning"


def main() -> None:
    """Ask the questions, and print the counts of each set."""
    parser = parser_of_sets(__doc__)
    parser.add_argument("--show", choices=["read", "unseen"], help="also print the answers of this set")
    arguments = parser.parse_args()
    counts: Counter[tuple[str, str]] = Counter()
    with loaded_sets(arguments) as (labelled,):
        for question in corpus.read([_QUESTIONS]):
            reply = labelled.ask(question)
            kind = verdict(question, reply)
            counts[question["set"], kind] += 1
            if question["set"] == arguments.show:
                print(f"{question['text']} ({kind})\n{reply.answer}\n")
    for (name, kind), count in sorted(counts.items()):
        print(f"{name:7}{count:3}  {kind}")


if __name__ == "__main__":
    main()
