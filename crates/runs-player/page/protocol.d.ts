// What the page and the server say to each other. `src/web/socket.rs` is the other side.

import type { Output, Sound, Tone } from "./frontend/types.js";

export type Request =
  | { command: Command }
  | "frame"
  | { inspect: { open: Record<string, number>; plots: string[] } }
  | "time_phases";

export type Command =
  | "play" | "pause" | "step" | "restart" | "end_replay" | "release"
  | { speed: number }
  | { seek: number }
  | { seek_mark: number }
  | { dismiss_losses: number }
  | { take_default: string }
  | { decline_defaults: string[] }
  | { replay: { from: number; to: number } }
  | { edit: { path: string; text: string } }
  | { button: { name: string; down: boolean } }
  | { analog: { name: string; value: number } }
  | { pointer: { x: number; y: number } };

export type Ask = (request: Request) => void;
export type Send = (command: Command) => void;

/** The answer to `frame`. The rest of the binary message is the bytes of its scenes and its assets. */
export interface Frame {
  status: Status;
  /** Null when they are as in the last frame. */
  notes: Notes | null;
  /** The game, then any ghost. Null when they and `view_fault` are as in the last frame. */
  scenes: SceneHead[] | null;
  tones: Tone[];
  sounds: Sound[];
  /** Those that this page has not had yet, or that have changed. */
  assets: AssetHead[];
  view_fault: Fault | null;
}

export interface Status {
  mode: "broken" | "playing" | "paused" | "faulted";
  tick: number;
  earliest: number;
  latest: number;
  speed: number;
}

export interface Notes {
  title: string;
  tick_rate: number;
  seed: string | null;
  controls: { path: string; names: string[] }[];
  /** `lost` has the path of each value that a reload lost. */
  marks: { position: number; tick: number; kind: string; lost: string[] }[];
  problem_count: number;
  problems: string[];
  /** Whether the last save is in the game despite its problems. */
  has_built: boolean;
  fault: Fault | null;
  /** Whether play goes on once the fault is mended. It does not after a step, or a debugger's stop. */
  resumes_when_mended: boolean;
  /** About a save or a recording. */
  warning: string | null;
  reload: Reload | null;
  /** Oldest first. */
  losses: Loss[];
  /** The state entries whose default or source has changed, and which have not taken the new value. */
  new_defaults: string[];
  replay: Replay | null;
}

/** A time when the state moved to other code. */
export interface MigrationInfo {
  /** Distinguishes it from any other. */
  number: number;
  tick: number;
  /** A file was saved, the game went on from a moment of older code, or a save was loaded. */
  cause: "reload" | "resume" | "load";
  /** How long a saved file took to build. */
  milliseconds: number | null;
}

export interface Reload extends MigrationInfo {
  changes: Change[];
  /** Whether `init` is not the one that started the game, and there is no `game.reload`. */
  init_changed: boolean;
}

export interface Loss {
  path: string;
  in: "state" | "inputs";
  change: string;
  detail: string;
  reload: MigrationInfo;
  /** The position of that reload's mark, if history has one. */
  mark: number | null;
}

export interface Change {
  path: string;
  change: string;
  detail: string;
  lost: boolean;
}

export interface Replay {
  from: number;
  to: number;
  /** False while the stretch is being rerun under the last save. */
  ready: boolean;
  difference: { tick: number; path: string; old: string; new: string } | null;
  fault: Fault | null;
  /** The tick and path of each edit of the state that the new code has no place for. */
  skipped_edits: [number, string][];
  /** About each `game.reload` that faulted on the start of the stretch. */
  skipped_reloads: string[];
  /** The values at the start of the stretch that do not reach the new code. */
  lost: string[];
  /** The one that history was made from. */
  recording: { name: string; skipped: string[]; mismatch: Mismatch | null } | null;
}

/** Where a run first parts from its recording. */
export interface Mismatch {
  tick: number;
  /** Such as "hash 9f86d081884c7d65" or "fault overflow". */
  recorded: string;
  replayed: string;
}

export interface Fault {
  message: string;
  tick: number | null;
  file: string;
  line: number;
  /** The faulting line: before, at and after the fault. */
  source: [string, string, string];
  chain: { name: string; slot: number | null; file: string; line: number }[];
}

export interface SceneHead {
  outputs: Output[];
  strings: Record<number, string>;
  /** The parts of the view's memory that are in use. One with a `period` is compressed to its `size`. */
  ranges: { start: number; end: number; period: number | null; size: number }[];
}

export interface AssetHead {
  handle: string;
  media_type: string;
  size: number;
}

export interface AssetFile extends AssetHead {
  bytes: Uint8Array<ArrayBuffer>;
}

/** The answer to `inspect`. */
export interface Inspection {
  state: Row[];
  requires: Row[];
  produces: Row[];
  plots: Plot[];
}

/** The answer to `time_phases` is `{ phases: Phase[] }`. */
export interface Phase {
  name: string;
  line: number;
  nanoseconds: number;
}

export interface Row {
  path: string;
  name: string;
  depth: number;
  type: string;
  is_optional: boolean;
  kind: "number" | "bool" | "member" | "text" | "none" | "branch";
  shown: string;
  /** What an edit starts from. */
  exact: string;
  /** The values of a `bool`, or the members of an enum. One with fields makes its row a branch. */
  members: string[];
  /** Of an open list that is too long to show whole. */
  page: { start: number; size: number; total: number } | null;
}

export interface Plot {
  path: string;
  /** The one that is shown. */
  tick: number;
  points: Point[];
  /** In a replay, what really happened. */
  ghost: Point[];
}

/** A tick and its value, if it had one. */
export type Point = [number, number | null];
