// Draws any number of quads, from up to sixteen sheets, with one instanced call of WebGL 2.

/** @import { Sheet } from "./types.js" */
import { QUAD_FLOATS, QUAD_MODE } from "./quad-format.js";

/** WebGL 2 promises this many. */
const TEXTURE_UNITS = 16;
/** The largest side of an image that `runs` takes. */
const MAX_SHEET_SIDE = 4096;
/** Chromium offers some of these despite `failIfMajorPerformanceCaveat`. */
const SOFTWARE_RENDERERS = /SwiftShader|llvmpipe|Basic Render/i;

const VERTEX_SHADER = `#version 300 es
  uniform vec2 canvasSize;
  layout(location = 0) in vec4 place;
  layout(location = 1) in vec4 source;
  layout(location = 2) in vec4 style;
  out vec2 texel;
  flat out vec4 bounds;
  flat out vec4 tint;
  flat out int mode;
  flat out float level;

  void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    float s = sin(style.x), c = cos(style.x);
    // A GPU's sine need not be exact even at 0, and tiles must meet.
    mat2 turn = style.x == 0.0 ? mat2(1.0) : mat2(c, s, -s, c);
    vec2 pixel = place.xy + turn * ((corner - 0.5) * place.zw);
    gl_Position = vec4((pixel / canvasSize * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
    texel = source.xy + corner * source.zw;
    // Half a texel inside the cell, so that its neighbours do not bleed in.
    bounds = vec4(source.xy + 0.5, source.xy + source.zw - 0.5);
    tint = vec4(vec3(ivec3(style.y) >> ivec3(16, 8, 0) & 255), 255.0) * style.z / 65025.0;
    mode = int(style.w);
    vec2 shrinking = source.zw / abs(place.zw);
    level = (mode & 1) == 1 ? 0.0 : log2(max(1.0, min(shrinking.x, shrinking.y)));
  }`;

// An array of samplers takes only constant indices.
const SAMPLING_CASES = Array.from(
  { length: TEXTURE_UNITS },
  (_, unit) => `case ${unit}: color = tint * read(sheets[${unit}], at); break;`,
);

const FRAGMENT_SHADER = `#version 300 es
  precision highp float;
  precision highp int;
  uniform sampler2D sheets[${TEXTURE_UNITS}];
  in vec2 texel;
  flat in vec4 bounds;
  flat in vec4 tint;
  flat in int mode;
  flat in float level;
  out vec4 color;

  vec4 read(sampler2D sheet, vec2 at) {
    return textureLod(sheet, at / vec2(textureSize(sheet, 0)), level);
  }

  void main() {
    vec2 at = clamp((mode & 1) == 1 ? floor(texel) + 0.5 : texel, bounds.xy, bounds.zw);
    switch (mode >> 1) { ${SAMPLING_CASES.join(" ")} }
  }`;

export class WebGlQuads {
  /** @type {WeakMap<Sheet, WebGLTexture>} */
  #textures = new WeakMap();
  #gl;
  #canvasSize;

  /** Null without a GPU, where the 2D canvas is the faster. */
  static open() {
    /** @type {WebGLContextAttributes} */
    const options = { antialias: false, depth: false, failIfMajorPerformanceCaveat: true };
    const gl = document.createElement("canvas").getContext("webgl2", options);
    if (!gl || gl.getParameter(gl.MAX_TEXTURE_SIZE) < MAX_SHEET_SIDE) return null;
    const renderer = gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER;
    return SOFTWARE_RENDERERS.test(gl.getParameter(renderer)) ? null : new WebGlQuads(gl);
  }

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    const program = gl.createProgram();
    for (const type of [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER]) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(type));
      gl.shaderSource(shader, type === gl.VERTEX_SHADER ? VERTEX_SHADER : FRAGMENT_SHADER);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    gl.uniform1iv(gl.getUniformLocation(program, "sheets"), [...Array(TEXTURE_UNITS).keys()]);
    this.#canvasSize = gl.getUniformLocation(program, "canvasSize");
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    for (let vector = 0; vector < QUAD_FLOATS / 4; vector++) {
      gl.enableVertexAttribArray(vector);
      gl.vertexAttribPointer(vector, 4, gl.FLOAT, false, 4 * QUAD_FLOATS, 16 * vector);
      gl.vertexAttribDivisor(vector, 1);
    }
    // Sheets and the canvas both hold colours that are multiplied by their alpha.
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  isLost() {
    return this.#gl.isContextLost();
  }

  /**
   * Gives a layer that has only these quads.
   * @param {Float32Array} floats Each quad's mode is given its texture unit.
   * @param {Sheet[]} sheets One for each quad.
   * @param {{ width: number, height: number }} size
   */
  draw(floats, sheets, { width, height }) {
    const gl = this.#gl;
    if (gl.canvas.width !== width || gl.canvas.height !== height) Object.assign(gl.canvas, { width, height });
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.uniform2f(this.#canvasSize, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT);
    for (let start = 0, end = 0; start < sheets.length; start = end) {
      /** @type {Sheet[]} */
      const bound = [];
      for (; end < sheets.length; end++) {
        let unit = bound.indexOf(sheets[end]);
        if (unit < 0 && bound.length === TEXTURE_UNITS) break;
        if (unit < 0) unit = bound.push(sheets[end]) - 1;
        floats[end * QUAD_FLOATS + QUAD_MODE] += 2 * unit;
      }
      bound.forEach((sheet, unit) => this.#bind(sheet, unit));
      gl.bufferData(gl.ARRAY_BUFFER, floats.subarray(start * QUAD_FLOATS, end * QUAD_FLOATS), gl.STREAM_DRAW);
      gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, end - start);
    }
    return gl.canvas;
  }

  /**
   * @param {Sheet} sheet
   * @param {number} unit
   */
  #bind(sheet, unit) {
    const [gl, known] = [this.#gl, this.#textures.get(sheet)];
    const texture = known ?? gl.createTexture();
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    if (known) return;
    this.#textures.set(sheet, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, sheet.bitmap);
    gl.generateMipmap(gl.TEXTURE_2D);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
  }
}
