"""Asking a question."""

from backstory.operations.core import CallContext, operation
from backstory.recall.reply import SearchReply
from backstory.recall.request import SearchRequest
from backstory.recall.search import search


@operation("POST /v1/search", role="read", summary="Answer a question, with sources")
def answer_question(call: CallContext, request: SearchRequest) -> SearchReply:
    """Answer a question from the items that the caller may read."""
    return search(call.services, call.caller, request, call.key_check)
