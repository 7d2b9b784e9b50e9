// Reads a view's outputs where they lie in memory.

/** @import { Fields, Layout, ListLayout, Output, ScalarType, Scene } from "./types.js" */

/**
 * A 64-bit integer is rounded to the nearest number.
 * @param {DataView} data
 * @param {ScalarType} type
 * @param {number} address
 */
export function readNumber(data, type, address) {
  switch (type) {
    case "Float64": return data.getFloat64(address, true);
    case "Int64": return readInt(data, address);
    case "Uint64": return Number(data.getBigUint64(address, true));
    case "Int32": return data.getInt32(address, true);
    case "Uint32": case "String": return data.getUint32(address, true);
    case "Int16": return data.getInt16(address, true);
    case "Uint16": return data.getUint16(address, true);
    case "Int8": return data.getInt8(address);
    case "Uint8": return data.getUint8(address);
  }
}

/**
 * @param {DataView} data
 * @param {number} address Of an `int`.
 */
export function readInt(data, address) {
  return data.getUint32(address, true) + data.getInt32(address + 4, true) * 2 ** 32;
}

/**
 * @param {DataView} data
 * @param {ListLayout} list
 * @param {number} address Of the list itself.
 */
export function lengthOf(data, { length }, address) {
  return typeof length === "number" ? length : readNumber(data, length, address);
}

/**
 * The fields of the record that is inside all the lists of a layout.
 * @param {Layout} layout
 * @returns {Fields}
 */
export function fieldsOf(layout) {
  return "element" in layout ? fieldsOf(layout.element) : "fields" in layout ? layout.fields : {};
}

/**
 * Where a `vec2` has its x and its y, from the start of what holds it.
 * @param {Layout} point
 */
export function offsetsOf(point) {
  const { x, y } = fieldsOf(point);
  return [point.at + x.at, point.at + y.at];
}

/**
 * Visits the address of each record that is inside all the lists of a value.
 * @param {DataView} data
 * @param {Layout} layout
 * @param {number} parent The address of what holds the value.
 * @param {(address: number) => void} visit
 */
export function forEachRecord(data, layout, parent, visit) {
  const address = parent + layout.at;
  if (!("element" in layout)) return visit(address);
  const { element, stride } = layout;
  const [length, isNested, first] = [lengthOf(data, layout, address), "element" in element, address + element.at];
  for (let i = 0; i < length; i++) {
    if (isNested) forEachRecord(data, element, address + i * stride, visit);
    else visit(first + i * stride);
  }
}

/**
 * Copies a record out as an object. It is too slow for those that come by the ten thousand.
 * @param {Scene} scene
 * @param {Fields} fields
 * @param {number} address
 * @returns {any}
 */
export function readRecord(scene, fields, address) {
  return Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, readValue(scene, field, address)]));
}

/**
 * Every record of one kind, in order.
 * @param {Scene} scene
 * @param {Output["kind"]} kind
 */
export function readAll(scene, kind) {
  /** @type {any[]} */
  const records = [];
  for (const { layout } of scene.outputs.filter((output) => output.kind === kind)) {
    forEachRecord(scene.data, layout, scene.base, (at) => records.push(readRecord(scene, fieldsOf(layout), at)));
  }
  return records;
}

/** @param {number[]} numbers */
export function areFinite(...numbers) {
  return numbers.every(Number.isFinite);
}

/**
 * @param {Scene} scene
 * @param {Layout} layout
 * @param {number} parent
 * @returns {unknown}
 */
function readValue(scene, layout, parent) {
  const address = parent + layout.at;
  if ("fields" in layout) return readRecord(scene, layout.fields, address);
  if ("element" in layout) {
    const length = lengthOf(scene.data, layout, address);
    return Array.from({ length }, (_, i) => readValue(scene, layout.element, address + i * layout.stride));
  }
  const number = readNumber(scene.data, layout.type, address);
  return layout.type === "String" ? scene.strings[number] : number;
}
