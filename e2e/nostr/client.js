// A second implementation of docs/events.md, on nostr-tools. It verifies each event that it is sent.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";

import { finalizeEvent } from "nostr-tools";
import { Relay, useWebSocketImplementation } from "nostr-tools/relay";
import WebSocket from "ws";

useWebSocketImplementation(WebSocket);

const PATIENCE_MS = 60_000;

export async function query(url, filter) {
  const relay = await Relay.connect(url);
  const events = [];
  await new Promise((oneose) => {
    relay.subscribe([filter], { onevent: (event) => events.push(event), oneose, eoseTimeout: PATIENCE_MS });
  });
  relay.close();
  return events;
}

export async function post(url, secret, kind, tags, content) {
  const event = finalizeEvent({ kind, tags, content, created_at: Math.floor(Date.now() / 1000) }, secret);
  const relay = await Relay.connect(url);
  relay.publishTimeout = PATIENCE_MS;
  // The same text twice in one second is one event, which nostr-relay then refuses.
  const unlessDuplicate = (error) => assert.match(error.message, /^duplicate:/);
  await relay.publish(event).catch(unlessDuplicate).finally(() => relay.close());
  return event;
}

/** `files` gives each path's parts. */
export async function publishRelease(url, secret, fields, files) {
  const ids = {};
  for (const [name, parts] of Object.entries(files)) {
    ids[name] = [];
    for (const part of parts) ids[name].push((await post(url, secret, 2871, [["t", "runs"]], part)).id);
  }
  const links = Object.values(ids).flatMap((parts) => parts.map((id) => ["e", id]));
  const content = JSON.stringify({ format: 1, ...fields, files: ids });
  return post(url, secret, 2872, [["t", "runs"], ["t", fields.umbrella], ...links], content);
}

export async function fetchRelease(url, id) {
  const [event] = await query(url, { ids: [id] });
  const content = JSON.parse(event.content);
  const parts = await query(url, { ids: Object.values(content.files).flat(), authors: [event.pubkey], kinds: [2871] });
  const join = (ids) => ids.map((id) => parts.find((part) => part.id === id).content).join("");
  const read = (name, ids) => (content.binary?.includes(name) ? Buffer.from(join(ids), "base64") : join(ids));
  const files = Object.fromEntries(Object.entries(content.files).map(([name, ids]) => [name, read(name, ids)]));
  return { event, content, files };
}
