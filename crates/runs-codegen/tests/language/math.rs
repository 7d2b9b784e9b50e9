//! Measures the bundled `math:` package. `test-data/language/math.runs` pins exact results.
//!
//! `--nocapture` shows the figures.

use std::f64::consts::{FRAC_PI_2, SQRT_2};

use fastrand::Rng;
use runs_analysis::{Database, bundled_packages, compile_call, file_diagnostics};
use runs_ir::Machine;
use runs_value::{Memory, Region, Type, Value};

use crate::harness::{BUDGET, engines, fields};

const SAMPLES: usize = 200_000;

/// The interpreter is slow, so it is held to the JIT on one call in this many.
const INTERPRETED: usize = 500;

const EDGES: [f64; 12] = [
    0.0,
    5e-324,
    f64::MIN_POSITIVE,
    1e-10,
    1.0,
    FRAC_PI_2,
    709.782712893384,
    745.1332191019411,
    1048576.0,
    f64::MAX,
    f64::INFINITY,
    f64::NAN,
];

#[test]
fn the_bundled_packages_have_no_diagnostics() {
    let db = Database::default();
    for &file in bundled_packages(&db).flat_map(|package| package.files(&db)) {
        assert_eq!(file_diagnostics(&db, file), []);
    }
}

#[test]
fn elementary_functions_are_within_an_ulp_of_std() {
    let angle: fn(&mut Rng) -> f64 = |rng| match rng.u8(..4) {
        0 => between(rng, -7.0, 7.0),
        1 => between(rng, -2e6, 2e6),
        2 => FRAC_PI_2 * rng.u32(..1 << 21) as f64,
        _ => any_float(rng),
    };
    compare("sin", |rng| [angle(rng)], |[x]| x.sin());
    compare("cos", |rng| [angle(rng)], |[x]| x.cos());
    let power = |rng: &mut Rng| between(rng, -750.0, 750.0) / f64::from(1 << rng.u8(..12));
    compare("exp", |rng| [power(rng)], |[x]| x.exp());
    let positive = |rng: &mut Rng| if rng.bool() { rng.f64() * 4.0 } else { any_float(rng).abs() };
    compare("log", |rng| [positive(rng)], |[x]| x.ln());
    let point = |rng: &mut Rng| match rng.u8(..4) {
        0 => [any_float(rng), any_float(rng)],
        1 => [any_float(rng); 2].map(|size| size * between(rng, -1.0, 1.0)),
        _ => [(); 2].map(|()| between(rng, -1.0, 1.0)),
    };
    compare("atan2", point, |[y, x]| y.atan2(x));
}

/// Each function is held to another formula for it, on vectors whose parts are within 1 of 0.
#[test]
fn vector_helpers_are_within_their_stated_errors() {
    for n in [2, 3] {
        let name = |stem| format!("{stem}_vec{n}");
        let two = |rng: &mut Rng| [unit(rng, n), unit(rng, n)].concat();
        let one = |rng: &mut Rng| scaled(&unit(rng, n), between(rng, 0.5, 1.0));
        within(2.0, &name("dot"), two, |v| vec![dot(&v[..n], &v[n..])]);
        within(2.0, &name("length"), one, |v| vec![length(v)]);
        within(2.0, &name("normalize"), one, |v| scaled(v, 1.0 / length(v)));
        let halves = |rng: &mut Rng| scaled(&two(rng), 0.5);
        within(2.0, &name("distance"), halves, |v| vec![length(&sum(&v[..n], &v[n..], -1.0))]);
        let limited = |rng: &mut Rng| [one(rng), vec![0.75]].concat();
        within(2.0, &name("limit"), limited, |v| {
            scaled(&v[..n], (0.75 / length(&v[..n])).min(1.0))
        });
        let blended = |rng: &mut Rng| [two(rng), vec![rng.f64()]].concat();
        within(2.0, &name("lerp"), blended, |v| {
            sum(&scaled(&v[..n], 1.0 - v[2 * n]), &v[n..2 * n], v[2 * n])
        });
        within(4.0, &name("reflect"), two, |v| sum(&v[..n], &v[n..], -2.0 * dot(&v[..n], &v[n..])));
    }
    let units = |a, b| move |rng: &mut Rng| [unit(rng, a), unit(rng, b)].concat();
    let turned = |n| move |rng: &mut Rng| [unit(rng, n), vec![between(rng, -9.0, 9.0)]].concat();
    within(2.0, "cross_vec2", units(2, 2), |v| vec![dot(&v[..2], &[v[3], -v[2]])]);
    within(2.0, "cross_vec3", units(3, 3), |v| product(&pure(v), &pure(&v[3..]))[..3].to_vec());
    within(2.0, "rotate_vec2", turned(2), |v| {
        sum(&scaled(&v[..2], v[2].cos()), &[-v[1], v[0]], v[2].sin())
    });
    within(2.0, "from_axis_angle", turned(3), |v| {
        let (sin, cos) = (v[3] / 2.0).sin_cos();
        [scaled(&v[..3], sin / length(&v[..3])), vec![cos]].concat()
    });
    within(2.0, "mul_quat", units(4, 4), |v| product(&v[..4], &v[4..]));
    within(8.0, "rotate_vec3", units(3, 4), |v| {
        product(&product(&v[3..], &pure(v)), &[-v[3], -v[4], -v[5], v[6]])[..3].to_vec()
    });
}

#[test]
fn draws_and_hashes_are_spread_evenly() {
    let (mut dice, mut hash) = (Function::new("random_int"), Function::new("hash_2d"));
    let (mut rng, mut last) = (Value::record(vec![Value::Int(0)]), 0);
    let (mut pairs, mut cells) = ([0; 36], [0; 36]);
    for i in 0..36_000 {
        let outputs = dice.call(vec![rng, Value::Int(0), Value::Int(5)]);
        let [next, Value::Int(roll)] = outputs.parts() else { panic!("{outputs:?}") };
        pairs[(last * 6 + roll) as usize] += 1;
        (rng, last) = (next.clone(), *roll);
        let outputs = hash.call([0, i % 200, i / 200].map(Value::Int).into());
        let [Value::Int(bits)] = outputs.parts() else { panic!("{outputs:?}") };
        cells[*bits as usize % 36] += 1;
    }
    // Four standard deviations either side of 1,000.
    for counts in [pairs, cells] {
        assert!(counts.iter().all(|count| (875..=1125).contains(count)), "{counts:?}");
    }
}

#[test]
fn noise_is_smooth_and_fills_its_range() {
    const STEP: f64 = 1.0 / 64.0;
    for (name, coordinates) in [("noise_1d", 1), ("noise_2d", 2)] {
        let mut noise = Function::new(name);
        let sample = |i: i32| {
            let along = f64::from(i) * STEP;
            let point = [along, along / SQRT_2].map(Value::Float);
            floats(&noise.call([&[Value::Int(7)], &point[..coordinates]].concat()))[0]
        };
        let path: Vec<_> = (-20_000..20_000).map(sample).collect();
        let bend = |three: &[f64]| (three[0] - 2.0 * three[1] + three[2]).abs() / (STEP * STEP);
        assert!(path.windows(3).map(bend).all(|bend| bend < 40.0), "{name} has a corner");
        assert!(path.iter().any(|&v| v > 0.8) && path.iter().any(|&v| v < -0.8), "{name} is flat");
    }
}

/// A Processor of `math:`, on both engines.
struct Function {
    engines: [Box<dyn Machine>; 2],
    memory: Memory,
    calls: usize,
}

impl Function {
    fn new(name: &str) -> Function {
        let mut db = Database::default();
        let package = db.add_package("user", None);
        let name = format!("math:{name}");
        let entry = compile_call(&db, package, &name, &serde_json::Value::Null, BUDGET).unwrap();
        Function { engines: engines(&entry), memory: Memory::new(&entry).unwrap(), calls: 0 }
    }

    fn call(&mut self, inputs: Vec<Value>) -> Value {
        self.memory.set(Region::Requires, &Value::record(inputs)).unwrap();
        let mut run = |engine: usize| {
            self.engines[engine].run(&mut self.memory).unwrap();
            self.memory.get(Region::Produces)
        };
        let native = run(1);
        if self.calls.is_multiple_of(INTERPRETED) {
            assert_eq!(format!("{:?}", run(0)), format!("{native:?}"));
        }
        self.calls += 1;
        native
    }

    /// Passes floats to the inputs and their fields, in order.
    fn call_with_floats(&mut self, inputs: &[f64]) -> Vec<f64> {
        fn fill(ty: &Type, inputs: &mut std::slice::Iter<f64>) -> Value {
            match ty.as_record() {
                Some(_) => Value::record(fields(ty).iter().map(|f| fill(&f.ty, inputs)).collect()),
                None => Value::Float(*inputs.next().unwrap()),
            }
        }
        let inputs = fill(self.memory.ty(Region::Requires), &mut inputs.iter());
        floats(&self.call(inputs.parts().to_vec()))
    }
}

/// Tries seeded samples, and every combination of edge cases.
fn compare<const N: usize>(
    name: &str,
    sample: impl Fn(&mut Rng) -> [f64; N],
    std: impl Fn([f64; N]) -> f64,
) {
    let (mut function, mut rng) = (Function::new(name), Rng::with_seed(1));
    let edges = || EDGES.into_iter().flat_map(|x| [x, -x]);
    let pairs = edges().flat_map(|a| edges().map(move |b| std::array::from_fn(|i| [a, b][i])));
    let mut same = 0;
    for (i, inputs) in (0..SAMPLES).map(|_| sample(&mut rng)).chain(pairs).enumerate() {
        let (got, want) = (function.call_with_floats(&inputs)[0], std(inputs));
        let both_nan = got.is_nan() && want.is_nan();
        let ulps = if both_nan { 0 } else { got.to_bits().abs_diff(want.to_bits()) };
        assert!(ulps <= 1, "{name}{inputs:?} is {got:?}, but std gives {want:?}");
        same += usize::from(ulps == 0 && i < SAMPLES);
    }
    println!("{name}: {:.1}% the same as std", 100.0 * same as f64 / SAMPLES as f64);
    assert!(same > SAMPLES * 9 / 10);
}

fn within(
    most_eps: f64,
    name: &str,
    sample: impl Fn(&mut Rng) -> Vec<f64>,
    formula: impl Fn(&[f64]) -> Vec<f64>,
) {
    let (mut function, mut rng, mut worst) = (Function::new(name), Rng::with_seed(1), 0.0_f64);
    for inputs in (0..5_000).map(|_| sample(&mut rng)) {
        let (got, want) = (function.call_with_floats(&inputs), formula(&inputs));
        assert_eq!(got.len(), want.len());
        for eps in sum(&got, &want, -1.0).into_iter().map(|error| error.abs() / f64::EPSILON) {
            assert!(eps < most_eps, "{name}{inputs:?} is {got:?}, and not {want:?}");
            worst = worst.max(eps);
        }
    }
    println!("{name}: {worst:.2} eps");
}

fn floats(value: &Value) -> Vec<f64> {
    match value {
        Value::Float(x) => vec![*x],
        _ => value.parts().iter().flat_map(floats).collect(),
    }
}

fn any_float(rng: &mut Rng) -> f64 {
    f64::from_bits(rng.u64(..))
}

fn between(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * rng.f64()
}

fn unit(rng: &mut Rng, parts: usize) -> Vec<f64> {
    let v: Vec<_> = (0..parts).map(|_| between(rng, -1.0, 1.0)).collect();
    scaled(&v, 1.0 / length(&v))
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).rfold(0.0, |total, (a, b)| a.mul_add(*b, total))
}

fn length(v: &[f64]) -> f64 {
    v.iter().fold(0.0, |length, x| x.hypot(length))
}

fn scaled(v: &[f64], by: f64) -> Vec<f64> {
    v.iter().map(|x| x * by).collect()
}

/// `a + b * by`
fn sum(a: &[f64], b: &[f64], by: f64) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| b.mul_add(by, *a)).collect()
}

/// The quaternion of a vector.
fn pure(v: &[f64]) -> [f64; 4] {
    [v[0], v[1], v[2], 0.0]
}

/// The product of two quaternions.
fn product(a: &[f64], b: &[f64]) -> Vec<f64> {
    let &[x, y, z, w] = a else { panic!("a quaternion has four parts") };
    [[w, -z, y, x], [z, w, -x, y], [-y, x, w, z], [-x, -y, -z, w]].map(|row| dot(&row, b)).into()
}
