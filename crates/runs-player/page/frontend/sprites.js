// Reads sprites and tilemaps from memory, and turns what can be seen of them into quads.

/** @import { Quads } from "./quads.js" */
/** @import { Layout, ListLayout, ScalarLayout, Scene, Sheet, Viewport } from "./types.js" */
import { alphaOf } from "./canvas.js";
import { areFinite, fieldsOf, forEachRecord, lengthOf, offsetsOf, readInt, readNumber, readRecord } from "./memory.js";

/** A game's own record may leave these out. */
const TILEMAP_DEFAULTS = {
  position: { x: 0, y: 0 },
  first_tile: 1,
  margin: 0,
  spacing: 0,
  tile_width: 0,
  tile_height: 0,
  crisp: 1,
  tint: 0xffffff,
  opacity: 1,
};

/** How a sheet is cut into cells, and how large one is on the canvas. */
class Cells {
  width = 0;
  height = 0;
  margin = 0;
  spacing = 0;
  columns = 0;
  count = 0;
  across = 0;
  down = 0;

  /**
   * @param {Sheet} sheet
   * @param {number} width
   * @param {number} height
   * @param {number} margin
   * @param {number} spacing
   */
  cut(sheet, width, height, margin, spacing) {
    this.width = width || sheet.width - margin;
    this.height = height || sheet.height - margin;
    this.margin = margin;
    this.spacing = spacing;
    this.columns = Math.floor((sheet.width - margin + spacing) / (this.width + spacing));
    const rows = Math.floor((sheet.height - margin + spacing) / (this.height + spacing));
    const isValid = this.width > 0 && this.height > 0 && margin >= 0 && spacing >= 0 && rows > 0;
    this.count = isValid ? this.columns * rows : 0;
  }

  /**
   * @param {number} width In the game's units, or 0 to keep the proportions.
   * @param {number} height
   * @param {number} scale
   */
  resize(width, height, scale) {
    const unitsInPixel = width !== 0 ? width / this.width : height !== 0 ? height / this.height : 1;
    this.across = Math.abs(width !== 0 ? width : this.width * unitsInPixel) * scale;
    this.down = Math.abs(height !== 0 ? height : this.height * unitsInPixel) * scale;
  }

  /**
   * Has the next quads show a cell, and says whether there is one of that number.
   * @param {Quads} quads
   * @param {number} cell
   */
  select(quads, cell) {
    if (!(cell >= 0 && cell < this.count)) return false;
    const row = Math.floor(cell / this.columns), column = cell - row * this.columns;
    const left = this.margin + column * (this.width + this.spacing);
    quads.setSource(left, this.margin + row * (this.height + this.spacing), this.width, this.height);
    return true;
  }
}

/**
 * @param {Quads} quads
 * @param {Scene} scene
 * @param {Layout} layout
 * @param {Viewport} viewport
 * @param {Map<string, Sheet>} sheets
 */
export function addSprites(quads, { data, base, strings }, layout, viewport, sheets) {
  const fields = fieldsOf(layout);
  const { image, cell, cell_width, cell_height, margin, spacing, width, height, angle } = fields;
  const { flip_x, flip_y, crisp, tint, opacity } = fields;
  const [centerX, centerY] = offsetsOf(fields.center);
  const [{ center, scale }, cells] = [viewport, new Cells()];
  forEachRecord(data, layout, base, (at) => {
    const sheet = sheets.get(strings[data.getUint32(at + image.at, true)]);
    if (!sheet) return;
    const cellWidth = readInt(data, at + cell_width.at), cellHeight = readInt(data, at + cell_height.at);
    cells.cut(sheet, cellWidth, cellHeight, readInt(data, at + margin.at), readInt(data, at + spacing.at));
    cells.resize(data.getFloat64(at + width.at, true), data.getFloat64(at + height.at, true), scale);
    let across = cells.across, down = cells.down;
    let x = viewport.width / 2 + (data.getFloat64(at + centerX, true) - center.x) * scale;
    let y = viewport.height / 2 - (data.getFloat64(at + centerY, true) - center.y) * scale;
    const turn = data.getFloat64(at + angle.at, true), share = data.getFloat64(at + opacity.at, true);
    const reach = (across + down) / 2;
    const isSeen = x + reach > 0 && y + reach > 0 && x - reach < viewport.width && y - reach < viewport.height;
    if (!isSeen || !Number.isFinite(reach + turn + share) || !cells.select(quads, readInt(data, at + cell.at))) return;

    const isCrisp = data.getUint8(at + crisp.at) !== 0;
    if (isCrisp && turn === 0) {
      // On whole pixels it does not shimmer as it moves. Rounding its size up leaves no gap in a row.
      const left = Math.round(x - across / 2), top = Math.round(y - down / 2);
      across = Math.ceil(across - 1e-3);
      down = Math.ceil(down - 1e-3);
      x = left + across / 2;
      y = top + down / 2;
    }
    if (data.getUint8(at + flip_x.at) !== 0) across = -across;
    if (data.getUint8(at + flip_y.at) !== 0) down = -down;
    quads.setStyle(sheet, data.getInt32(at + tint.at, true), alphaOf(share), isCrisp);
    quads.add(x, y, across, down, -turn % (2 * Math.PI));
  });
}

/**
 * @param {Quads} quads
 * @param {Scene} scene
 * @param {Layout} layout
 * @param {Viewport} viewport
 * @param {Map<string, Sheet>} sheets
 */
export function addTilemaps(quads, scene, layout, { center, scale, width, height }, sheets) {
  const [{ data }, { tiles, ...settings }, cells] = [scene, fieldsOf(layout), new Cells()];
  const rows = /** @type {ListLayout} */ (tiles);
  const columns = /** @type {ListLayout} */ (rows.element);
  const tile = /** @type {ScalarLayout} */ (columns.element);
  forEachRecord(data, layout, scene.base, (address) => {
    const map = { ...TILEMAP_DEFAULTS, ...readRecord(scene, settings, address) };
    const sheet = sheets.get(map.image);
    if (!sheet) return;
    cells.cut(sheet, map.cell_width, map.cell_height, map.margin, map.spacing);
    cells.resize(map.tile_width, map.tile_height, scale);
    // Each edge is on a whole pixel, so there are no seams, and scrolling moves all of them alike.
    const left = Math.round(width / 2 + (map.position.x - center.x) * scale);
    const top = Math.round(height / 2 - (map.position.y - center.y) * scale);
    const { across, down } = cells;
    if (!areFinite(left, top, across, down, map.opacity)) return;
    quads.setStyle(sheet, map.tint, alphaOf(map.opacity), map.crisp !== 0);

    const endRow = Math.min(lengthOf(data, rows, address + rows.at), (height - top) / down);
    for (let row = Math.max(0, Math.floor(-top / down)); row < endRow; row++) {
      const rowAddress = address + rows.at + row * rows.stride + columns.at;
      const endColumn = Math.min(lengthOf(data, columns, rowAddress), (width - left) / across);
      const y0 = top + Math.round(row * down), y1 = top + Math.round((row + 1) * down);
      for (let column = Math.max(0, Math.floor(-left / across)); column < endColumn && y1 > y0; column++) {
        const x0 = left + Math.round(column * across), x1 = left + Math.round((column + 1) * across);
        const number = readNumber(data, tile.type, rowAddress + column * columns.stride + tile.at);
        if (x1 > x0 && cells.select(quads, number - map.first_tile)) {
          quads.add((x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0, 0);
        }
      }
    }
  });
}
