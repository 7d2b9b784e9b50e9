// What a host gives the frontend. `src/layout.rs` makes the layouts.

/** A view that has run. It must stay as it is until the next one is shown. */
export interface Scene {
  /** Memory that holds the view's outputs, in the flat layout that compiled code uses. */
  data: DataView;
  /** Where the outputs start in `data`. */
  base: number;
  /** In the order that they are drawn. They depend only on the view's types. */
  outputs: Output[];
  /** The text of a string or of a handle, by the index that memory holds. */
  strings: Record<number, string>;
}

export interface Output {
  /** The record of `view:` that is inside any lists and optionals. */
  kind: "camera" | "music" | "sprite" | "tilemap" | "text" | ShapeKind;
  layout: Layout;
}

export type ShapeKind = "line" | "circle" | "rectangle" | "polygon";

/** Each `at` is in bytes, from the start of the value that holds this one. */
export type Layout = ScalarLayout | ListLayout | RecordLayout;

/** A `bool`, an enum and the index of a string are unsigned. */
export type ScalarType = `${"Int" | "Uint"}${8 | 16 | 32 | 64}` | "Float64" | "String";

export interface ScalarLayout {
  at: number;
  type: ScalarType;
}

/** An optional is a list of up to one element. */
export interface ListLayout {
  at: number;
  /** A fixed length, or the type of the count that the list starts with. */
  length: number | ScalarType;
  stride: number;
  /** The first one. */
  element: Layout;
}

export interface RecordLayout {
  at: number;
  /** Only those that `view:` declares. */
  fields: Fields;
}

export type Fields = Record<string, Layout>;

export interface Point {
  x: number;
  y: number;
}

export interface Camera {
  center: Point;
  width: number;
  height: number;
  background: number;
}

/** Maps the game's units to a canvas's pixels. */
export interface Viewport {
  /** The place in the game that is in the middle of the canvas. */
  center: Point;
  /** Pixels in one of the game's units. */
  scale: number;
  width: number;
  height: number;
}

/** A decoded image. */
export interface Sheet {
  bitmap: ImageBitmap;
  width: number;
  height: number;
}

/** Where the game's time stands. */
export interface Clock {
  tick: number;
  isPlaying: boolean;
  tickRate: number;
  speed: number;
}

/** A `view:tone`, and how many ticks were complete once it had been produced. */
export interface Tone {
  tick: number;
  frequency: number;
  slide: number;
  duration: number;
  volume: number;
  pan: number;
  wave: "square" | "sine" | "triangle" | "sawtooth" | "noise";
}

/** The same for a `view:sound`. */
export interface Sound {
  tick: number;
  sample: string;
  volume: number;
  pitch: number;
  pan: number;
}

export interface Music {
  sample: string;
  volume: number;
}

/** Controls have the names of `KeyboardEvent.code`, or are such as `PointerLeft` and `Gamepad1A`. */
export interface InputListener {
  button(name: string, down: boolean): void;
  analog(name: string, value: number): void;
  /** In the game's units. */
  pointer(place: Point): void;
  /** A key that the game does not use has gone down. */
  unboundKey(code: string): void;
}
