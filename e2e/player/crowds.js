// The page's own drawing of crowds, beside the canvas's.

/**
 * Runs in the page. Draws a crowd of each kind of shape twice: whole, and in lots that are too few for
 * a layer. Gives how many layers each way took, and what share of the picture's light differs.
 */
export async function drawCrowds() {
  const { drawShapes } = await import(new URL("shapes.js", location.href));
  let seed = 1;
  const random = (most) => (most * (seed = (seed * 16807) % 2147483647)) / 2147483647;
  const square = (x, y, u, v) => [x + u, y + v, x - v, y + u, x - u, y - v, x + v, y - u];
  const kinds = {
    discs: (x, y, u) => [1, -1, u, x, y],
    rings: (x, y, u) => [1, 1.5, u + 1, x, y],
    lines: (x, y, u, v) => [2 << 8, random(3), x - u, y - v, x + u, y + v],
    squares: (...place) => [2 | (4 << 8), -1, ...square(...place)],
    outlines: (...place) => [2 | (4 << 8), 1.5, ...square(...place)],
  };

  const draw = (shapes, lot) => {
    const context = Object.assign(document.createElement("canvas"), { width: 600, height: 400 }).getContext("2d");
    const { drawImage } = context;
    let layers = 0;
    context.drawImage = (...all) => (layers++, drawImage.apply(context, all));
    context.fillRect(0, 0, 600, 400);
    for (let i = 0; i < shapes.length; i += lot) {
      drawShapes(context, { words: new Uint32Array(shapes.slice(i, i + lot).flat()), texts: [] }, 1);
    }
    return { layers, light: context.getImageData(0, 0, 600, 400).data.filter((_, i) => i % 4 < 3) };
  };

  return Object.entries(kinds).map(([name, make]) => {
    const shapes = Array.from({ length: 2500 }, () => {
      // Some lie across an edge of the canvas, and some beyond it.
      const [head, ...floats] = make(random(640) - 320, random(440) - 220, 1 + random(5), random(8) - 4);
      return [head, random(2 ** 32), ...new Uint32Array(new Float32Array(floats).buffer)];
    });
    const [whole, lots] = [draw(shapes, shapes.length), draw(shapes, 100)];
    const wrong = lots.light.reduce((sum, value, i) => sum + Math.abs(value - whole.light[i]), 0);
    return { name, layers: [whole.layers, lots.layers], difference: wrong / lots.light.reduce((a, b) => a + b) };
  });
}
