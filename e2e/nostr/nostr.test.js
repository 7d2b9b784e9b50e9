import assert from "node:assert/strict";
import fs from "node:fs";
import { describe, test } from "node:test";

import { getPublicKey, nip19 } from "nostr-tools";
import * as nip49 from "nostr-tools/nip49";

import { fetchRelease, post, publishRelease, query } from "./client.js";
import { Machine, startOurRelay, startPythonRelay } from "./rig.js";

const [ours, python] = await Promise.all([startOurRelay(), startPythonRelay()]);

const manifest = (prefix, version = "1.0.0") => `[package]\nprefix = "${prefix}"\nversion = "${version}"\n`;

function example(name) {
  const machine = new Machine();
  fs.cpSync(new URL(`../../examples/${name}`, import.meta.url), machine.folder, { recursive: true });
  return machine;
}

for (const [title, url] of [["runs relay", ours], ["nostr-relay", python]]) {
  describe(title, () => {
    test("what runs publishes, nostr-tools verifies and puts together", async () => {
      const comments = '# é 🚀 \u2028 \u007f "quoted" \\ \t.\r\n'.repeat(400);
      const files = { "long.runs": `\ufeff${comments}const LAST = 1`, "sub/short.runs": "const FIRST = 2\n" };
      const author = new Machine({ ...files, "runs.toml": manifest("texts") });
      const { type, data } = nip19.decode(author.runs("publish", "--relay", url));
      assert.deepEqual([type, data.author, data.kind, data.relays], ["nevent", author.pubkey, 2872, [url]]);
      const first = await fetchRelease(url, data.id);
      assert.deepEqual(first.files, files);
      assert.equal(first.content.files["long.runs"].length > 1, url === python);

      author.write("runs.toml", manifest("texts", "1.1.0"));
      author.write("sub/short.runs", "const FIRST = 3\n");
      const second = await fetchRelease(url, nip19.decode(author.runs("publish", "--relay", url)).data.id);
      assert.equal(second.content.previous_note_id, data.id);
      assert.deepEqual(second.content.files["long.runs"], first.content.files["long.runs"]);
      const latest = await query(url, { kinds: [38717], authors: [author.pubkey], "#d": ["texts"] });
      latest.sort((a, b) => b.created_at - a.created_at);
      assert.deepEqual(latest[0].tags[1], ["e", second.event.id]);

      const [declaring] = await query(url, { kinds: [2871], "#t": ["texts:LAST"] });
      assert.equal((await query(url, { kinds: [2872], "#e": [declaring.id] })).length, 2);
    });

    test("images and samples go both ways", async () => {
      const gallery = new URL("../../test-data/formats/gallery/", import.meta.url);
      const author = new Machine();
      fs.cpSync(gallery, author.folder, { recursive: true });
      const { content, files } = await fetchRelease(url, nip19.decode(author.runs("publish", "--relay", url)).data.id);
      assert.equal(content.binary.length, 5);
      for (const name of content.binary) assert.deepEqual(files[name], fs.readFileSync(`${author.folder}/${name}`));

      const image = files["art/hero.png"].toString("base64");
      const parts = { "a.runs": ['const A: view:image\n  source: "a.png"\n'], "a.png": [image.slice(0, 9), image.slice(9)] };
      const release = await publishRelease(url, author.secret, { format: 2, umbrella: "art", version: "1.0.0", binary: ["a.png"] }, parts);
      const user = new Machine();
      user.runs("fork", nip19.neventEncode({ id: release.id, relays: [url] }));
      assert.deepEqual(fs.readFileSync(`${user.folder}/art/a.png`), files["art/hero.png"]);
    });

    test("what nostr-tools publishes, runs finds, adds and updates", async () => {
      const { secret, pubkey } = new Machine();
      const base = await publishRelease(url, secret, { umbrella: "base", version: "0.1.0" }, { "a.runs": ["const ONE = 1"] });
      const release = (version, n) => {
        const files = { "src/dice.runs": ["const SIDES = ", `base:ONE + ${n}\n`] };
        return publishRelease(url, secret, { umbrella: "dice", version, dependencies: { base: base.id } }, files);
      };
      const first = await release("1.0.0", 5);
      const source = "processor roll\n  outputs:\n    it: int\n  output it = dice:SIDES\n";
      const user = new Machine({ "runs.toml": manifest("game"), "game.runs": source });
      assert.equal(JSON.parse(user.runs("search", "dice", "--format", "json", "--relay", url)).id, first.id);
      user.runs("add", nip19.naddrEncode({ kind: 38717, pubkey, identifier: "dice", relays: [url] }));
      assert.equal(user.runs("eval", ".", "roll"), '{"it":6}');

      await release("1.1.0", 19);
      user.runs("update");
      assert.equal(user.runs("eval", ".", "roll"), '{"it":20}');
      user.runs("add", nip19.neventEncode({ id: first.id, relays: [url] }));
      assert.equal(user.runs("eval", ".", "roll"), '{"it":6}');
    });

    test("the duel plays the same once it has been published and forked", () => {
      const [physics, duel, player] = [example("physics"), example("duel"), new Machine()];
      duel.runs("add", physics.runs("publish", "--relay", url));
      player.runs("fork", duel.runs("publish", "--relay", url));
      const original = new URL("../../examples/duel", import.meta.url).pathname;
      const play = (folder) => player.runs("run", decodeURI(folder), "--ticks", "300");
      assert.equal(play("duel"), play(original));
    });

    test("AEMS events go both ways", async () => {
      const source = [
        "record potion\n  restores: int\n  condition: float\n  label: string",
        "network tick\n  state:\n    held: potion\n      source: aems:manifestation/potion\n",
      ];
      const player = new Machine({ "runs.toml": manifest("rpg"), "game.runs": source.join("\n") });
      const { secret, pubkey } = player;
      const address = (kind, identifier) => nip19.naddrEncode({ kind, pubkey, identifier, relays: [url] });
      const properties = [
        ["property", "restores", "100", "integer"],
        ["property", "condition", "0.75", "float"],
        ["property", "label", "42", "string"],
      ];
      const entity = await post(url, secret, 30050, [["d", "health-potion"]], "{}");
      const tags = [["d", "rpg:potion"], ["entity", entity.id, "health-potion"], ...properties];
      const manifestation = await post(url, secret, 30051, tags, "{}");
      const asset = await post(url, secret, 30052, [["d", "mine"], ["manifestation", manifestation.id, "rpg:potion"]], "{}");
      player.runs("add", address(30051, "rpg:potion"));
      player.runs("run", "--ticks", "1", "--save", "save.json");
      player.runs("aems", "save", "save.json", "held", "--asset", address(30052, "mine"));
      const [state] = await query(url, { kinds: [30053], authors: [pubkey] });
      assert.deepEqual(state.tags, [["d", "mine"], ["asset", asset.id, "mine"], ...properties]);

      await post(url, secret, 30053, [["d", "other"], ["property", "restores", "7", "integer"]], "{}");
      player.runs("aems", "load", "save.json", "held", "--asset", address(30052, "other"));
      const loaded = JSON.parse(player.runs("run", "--ticks", "0", "--load", "save.json"));
      assert.deepEqual(loaded.state.held, { restores: 7, condition: 0.75, label: "42" });
    });
  });
}

test("a release that nostr-relay finds too long is reported, and goes to the other relay", () => {
  const names = Array.from({ length: 300 }, (_, n) => `const NAME_${n} = ${n}\n`);
  const author = new Machine({ "runs.toml": manifest("many"), "a.runs": names.join("") });
  const { status, stdout, stderr } = author.attempt(["publish", "--relay", python, "--relay", ours]);
  assert.equal(status, 0, stderr);
  assert.ok(stderr.includes(`${python} refused the release: invalid:`), stderr);
  assert.deepEqual(nip19.decode(stdout.trim()).data.relays, [ours]);
});

test("keys go both ways as NIP-49 says", () => {
  // These are two spellings of one password, once normalised.
  const [composed, decomposed] = ["s\u00e9same", "se\u0301same"];
  const [maker, importer] = [new Machine(), new Machine()];
  for (const { env } of [maker, importer]) Object.assign(env, { RUNS_SECRET_KEY: "", RUNS_KEY_PASSWORD: composed });
  const made = maker.runs("key");
  assert.equal(nip19.npubEncode(getPublicKey(nip49.decrypt(maker.runs("key", "export"), decomposed))), made);
  const { stdout } = importer.attempt(["key", "import"], nip49.encrypt(importer.secret, decomposed));
  assert.equal(stdout.trim(), nip19.npubEncode(importer.pubkey));
});
