// A quad is a rectangle of a sheet, placed on a canvas. It is twelve floats, which the GPU reads as
// three vectors.

/** Its center and its size, in the canvas's pixels. A negative size flips it. */
export const [QUAD_X, QUAD_Y, QUAD_ACROSS, QUAD_DOWN] = [0, 1, 2, 3];
/** Its rectangle, in the sheet's pixels. */
export const [SOURCE_X, SOURCE_Y, SOURCE_WIDTH, SOURCE_HEIGHT] = [4, 5, 6, 7];
/** The angle is clockwise, the tint `0xRRGGBB` and the alpha up to 255. The mode is 1 if it is crisp, plus twice its texture unit. */
export const [QUAD_ANGLE, QUAD_TINT, QUAD_ALPHA, QUAD_MODE] = [8, 9, 10, 11];
export const QUAD_FLOATS = 12;
export const NO_TINT = 0xffffff;
