//! The display list: what a view drew, packed into 32-bit words, which `page/shape.js` reads.
//!
//! A shape is `kind | count << 8`, then `0xAARRGGBB`, then floats: a thickness, which is -1 for a
//! filled shape, and then
//!
//! | Kind | Floats |
//! |---|---|
//! | 0, a line; 2, a polygon | x and y, `count` times |
//! | 1, a circle | radius, x, y |
//! | 3, a text, whose `count` is its alignment | size, x, y |
//!
//! Places are measured from the camera's center, so that single precision is enough far from the
//! origin.

use runs_value::{Flat, Memory, Region, Type, Value};
use serde::Serialize;

use crate::view_records::{FieldOffsets, field, for_each_record};

#[derive(Serialize)]
pub(crate) struct Scene {
    camera: Camera,
    /// One for each shape that is a text.
    texts: Vec<String>,
    word_count: usize,
    #[serde(skip)]
    pub words: Vec<u32>,
}

#[derive(Serialize)]
struct Camera {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    background: u32,
}

#[derive(Clone, Copy)]
enum Kind {
    Line,
    Circle,
    Polygon,
    Text,
}

/// A colour, an opacity and a thickness.
type Style = [f64; 3];

const FILLED: f64 = -1.0;
const DEFAULT_CAMERA: Camera =
    Camera { x: 0.0, y: 0.0, width: 800.0, height: 600.0, background: 0 };

impl Scene {
    /// Takes the memory of a view that has run.
    pub(crate) fn of(view: &Memory) -> Scene {
        let mut scene =
            Scene { camera: DEFAULT_CAMERA, texts: Vec::new(), word_count: 0, words: Vec::new() };
        let outputs = || {
            let outputs = (0..).map_while(|i| view.flat(Region::Produces).part(i));
            outputs.map(|output| (output.ty().innermost(), output))
        };
        outputs().for_each(|(ty, output)| _ = scene.cameras(ty, output));
        for (ty, output) in outputs() {
            let kinds =
                [Scene::lines, Scene::circles, Scene::rectangles, Scene::polygons, Scene::texts];
            kinds.iter().find_map(|add| add(&mut scene, ty, output));
        }
        Scene { word_count: scene.words.len(), ..scene }
    }

    fn cameras(&mut self, ty: &Type, output: Flat) -> Option<()> {
        let offsets =
            FieldOffsets::of(ty, ["center.x", "center.y", "width", "height", "background"])?;
        for_each_record(output, &mut |camera| {
            let numbers @ [x, y, width, height, background] = offsets.read(camera);
            if numbers.iter().all(|it| it.is_finite()) && width > 0.0 && height > 0.0 {
                self.camera = Camera { x, y, width, height, background: background as u32 };
            }
        });
        Some(())
    }

    fn lines(&mut self, ty: &Type, output: Flat) -> Option<()> {
        let ends = FieldOffsets::of(ty, ["start.x", "start.y", "end.x", "end.y"])?;
        let style = FieldOffsets::of(ty, ["color", "opacity", "thickness"])?;
        for_each_record(output, &mut |line| {
            let [x0, y0, x1, y1] = ends.read(line);
            let [color, opacity, thickness] = style.read(line);
            let ends = [self.camera_relative([x0, y0]), self.camera_relative([x1, y1])];
            self.add(Kind::Line, 2, [color, opacity, thickness.abs()], ends.as_flattened());
        });
        Some(())
    }

    fn circles(&mut self, ty: &Type, output: Flat) -> Option<()> {
        let (offsets, style) =
            (FieldOffsets::of(ty, ["center.x", "center.y", "radius"])?, style_of(ty)?);
        for_each_record(output, &mut |circle| {
            let [x, y, radius] = offsets.read(circle);
            let [x, y] = self.camera_relative([x, y]);
            self.add(Kind::Circle, 0, style(circle), &[radius.abs(), x, y]);
        });
        Some(())
    }

    fn rectangles(&mut self, ty: &Type, output: Flat) -> Option<()> {
        let offsets = FieldOffsets::of(ty, ["center.x", "center.y", "width", "height", "angle"])?;
        let style = style_of(ty)?;
        for_each_record(output, &mut |rectangle| {
            let [x, y, width, height, angle] = offsets.read(rectangle);
            let corners = [[-width, -height], [width, -height], [width, height], [-width, height]];
            let corners = corners.map(transform(self.camera_relative([x, y]), angle, 0.5));
            self.add(Kind::Polygon, 4, style(rectangle), corners.as_flattened());
        });
        Some(())
    }

    fn polygons(&mut self, ty: &Type, output: Flat) -> Option<()> {
        let offsets = FieldOffsets::of(ty, ["position.x", "position.y", "angle", "scale"])?;
        let (points, list) = field(ty, "points")?;
        let point = FieldOffsets::of(&list.as_list()?.element, ["x", "y"])?;
        let style = style_of(ty)?;
        for_each_record(output, &mut |polygon| {
            let [x, y, angle, scale] = offsets.read(polygon);
            let points = polygon.part(points).into_iter().flat_map(Flat::contents);
            let points = points.map(|it| point.read(it));
            let points: Vec<_> =
                points.map(transform(self.camera_relative([x, y]), angle, scale)).collect();
            self.add(Kind::Polygon, points.len(), style(polygon), points.as_flattened());
        });
        Some(())
    }

    fn texts(&mut self, ty: &Type, output: Flat) -> Option<()> {
        let ((template, _), (numbers, list)) = (field(ty, "text")?, field(ty, "numbers")?);
        list.as_list().filter(|list| list.element == Type::FLOAT)?;
        let place = FieldOffsets::of(ty, ["position.x", "position.y", "size", "align"])?;
        let style = FieldOffsets::of(ty, ["color", "opacity", "decimals"])?;
        for_each_record(output, &mut |text| {
            let Some(Value::String(template)) = text.part(template).map(Flat::value) else {
                return;
            };
            let numbers = text.part(numbers).into_iter().flat_map(Flat::contents).map(finite);
            let Some(numbers) = numbers.collect::<Option<Vec<_>>>() else { return };
            let ([x, y, size, align], [color, opacity, decimals]) =
                (place.read(text), style.read(text));
            let [x, y] = self.camera_relative([x, y]);
            if self.add(Kind::Text, align as usize, [color, opacity, FILLED], &[size.abs(), x, y]) {
                self.texts.push(interpolate(&template, &numbers, decimals as usize));
            }
        });
        Some(())
    }

    /// Says whether the shape can be drawn.
    fn add(&mut self, kind: Kind, count: usize, style: Style, floats: &[f64]) -> bool {
        let [color, opacity, thickness] = style;
        let floats = [thickness].into_iter().chain(floats.iter().copied()).map(|it| it as f32);
        let can_be_drawn = opacity.is_finite() && floats.clone().all(f32::is_finite);
        if can_be_drawn {
            let alpha = (opacity.clamp(0.0, 1.0) * 255.0).round() as u32;
            self.words.extend([
                kind as u32 | (count as u32) << 8,
                alpha << 24 | color as u32 & 0xFF_FFFF,
            ]);
            self.words.extend(floats.map(f32::to_bits));
        }
        can_be_drawn
    }

    fn camera_relative(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [x - self.camera.x, y - self.camera.y]
    }
}

/// How to read the style of a shape that may be filled.
fn style_of(ty: &Type) -> Option<impl Fn(Flat) -> Style + use<>> {
    let offsets = FieldOffsets::of(ty, ["color", "opacity", "thickness", "filled"])?;
    Some(move |shape: Flat| {
        let [color, opacity, thickness, filled] = offsets.read(shape);
        let is_filled = filled != 0.0 && thickness.is_finite();
        [color, opacity, if is_filled { FILLED } else { thickness.abs() }]
    })
}

/// Scales a point, turns it, and moves it.
fn transform(position: [f64; 2], angle: f64, scale: f64) -> impl Fn([f64; 2]) -> [f64; 2] {
    let (sin, cos) = angle.sin_cos();
    move |[x, y]| {
        [position[0] + scale * (x * cos - y * sin), position[1] + scale * (x * sin + y * cos)]
    }
}

fn finite(number: Flat) -> Option<f64> {
    match number.value() {
        Value::Float(x) if x.is_finite() => Some(x),
        _ => None,
    }
}

fn interpolate(template: &str, numbers: &[f64], decimals: usize) -> String {
    let mut pieces = template.splitn(numbers.len() + 1, "{}");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for (piece, &value) in pieces.zip(numbers) {
        let digits = format!("{:.*}", decimals.min(15), value.abs());
        // A number that rounds to zero has no sign.
        if value < 0.0 && digits.contains(|digit| ('1'..='9').contains(&digit)) {
            text.push('-');
        }
        text.extend([&digits, piece]);
    }
    text
}
