// The connected tools, and what became of their deliveries.

import { get, post, put } from "./api.js";
import { button, el, field, fill, form, notify, select } from "./dom.js";
import { counted, day, empty, heading, hour, list, meta, section, time, tool, warning } from "./parts.js";

export async function sources() {
  const [listing, created] = [el("div"), el("div", { tabindex: -1 })];
  const refresh = async () => fill(listing, await overview(refresh));
  const add = async ({ provider, name, secret }) => {
    const source = await post("sources", { provider, name: name || null, secret: secret || null });
    await refresh();
    fill(created, instructions(source)).focus();
  };
  const [{ providers }] = await Promise.all([get("sources"), refresh()]);
  return [
    heading("Sources", "Each tool sends its webhooks to an address of its own."),
    listing,
    section("Add a source",
      form("inline.card", add,
        field("Tool", select("provider", providers.map((each) => [each, tool(each)]))),
        field("Name (optional)", el("input", { name: "name" })),
        field("Secret, if the tool issues one", secretInput()),
        el("button.primary", "Add")),
      created),
  ];
}

const secretInput = (required) => el("input", { name: "secret", type: "password", autocomplete: "off", required });

async function overview(refresh) {
  const [status, connected, { failures }] = await Promise.all([get("status"), get("sources"), get("failures")]);
  const retry = async () => {
    let [cursor, queued] = [null, 0];
    do {
      const page = await post("failures/retry", { cursor });
      [cursor, queued] = [page.next_cursor, queued + page.queued];
    } while (cursor);
    notify(`${counted(queued, "item")} queued again.`);
    await refresh();
  };
  return [
    meta(`${counted(status.observations, "item")} stored`, `${status.pending} pending`, `${status.failed} failed`, `${status.ignored} ignored`),
    status.paused && warning(status.paused),
    connected.sources.length ? section("Connected", list("rows", connected.sources.map(row))) : empty("No tool is connected", "Add one below."),
    failures.length && el("section",
      el("div.spread", el("h2", "Failures"), button("Retry all", retry)),
      list("rows", failures.map((each) => [el("h3", each.subject), meta(each.stage, time(each.at)), el("p.snippet", each.reason)]))),
  ];
}

function row({ id, name, provider, webhook_url: address, last_delivery_at: last }) {
  const save = async ({ secret }) => {
    await put(`sources/${id}/secret`, { secret });
    notify("The secret is set.");
  };
  return [
    el("h3", name),
    meta(tool(provider), last ? el("span.badge.good", `Last delivery ${day(last)}, ${hour(last)}`) : el("span.badge", "No delivery yet")),
    copyable("address", address),
    // Some tools issue their secret only once they have the address.
    el("details", el("summary.muted", "Set its secret"), form("inline", save, field("New secret", secretInput(true)), el("button", "Save"))),
  ];
}

const instructions = (source) =>
  el("div.card.answer",
    el("h3", `Now add a webhook in ${tool(source.provider)}`),
    el("p", "Give it this address and secret. The secret is not shown again."),
    copyable("address", source.webhook_url),
    copyable("secret", source.secret),
    el("p.scope", `Visible to: ${source.visible_to}`));

function copyable(what, text) {
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    notify("Copied.");
  };
  return el("div.copyable", el("code", text), navigator.clipboard && button(`Copy ${what}`, copy));
}
