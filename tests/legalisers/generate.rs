//! Programs that compute trees of operations and print each result, as its name and its bits. None makes poison.
//! Most leaves are edge values that are read by volatile loads, so that nothing can fold them.

use std::collections::BTreeSet;
use std::fmt;

use fastrand::Rng;

pub const FUNCTIONS: usize = 120;

const PRELUDE: &str = r#"target triple = "armv7a-unknown-linux-gnueabihf"
@format = constant [13 x i8] c"%%v%d: %llx\0A\00"
@area = global [512 x i8] zeroinitializer, align 8
declare i32 @printf(ptr, ...)
define void @show(i32 %name, i64 %bits) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %name, i64 %bits)
  ret void
}
define void @show_area(i32 %name) {
entry:
  br label %loop
loop:
  %index = phi i32 [0, %entry], [%next, %loop]
  %hash = phi i32 [0, %entry], [%sum, %loop]
  %address = getelementptr i32, ptr @area, i32 %index
  %word = load i32, ptr %address
  %product = mul i32 %hash, 1000003
  %sum = add i32 %product, %word
  %other = add i32 %sum, %index
  store i32 %other, ptr %address
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, 128
  br i1 %more, label %loop, label %done
done:
  %bits = zext i32 %sum to i64
  call void @show(i32 %name, i64 %bits)
  ret void
}
"#;

pub fn program(seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), body: String::new(), symbols: BTreeSet::new(), names: 0 };
    for function in 0..FUNCTIONS {
        writer.line(format!("define void @f{function}() {{"));
        let ty = writer.any_type();
        writer.operation(ty, 2);
        if function % 4 == 0 {
            writer.transfer();
        }
        writer.line("ret void\n}".to_owned());
    }
    let calls: String = (0..FUNCTIONS).map(|function| format!("call void @f{function}()\n")).collect();
    let symbols: String = writer.symbols.into_iter().map(|line| line + "\n").collect();
    format!("{PRELUDE}{symbols}{}define i32 @main() {{\n{calls}ret i32 0\n}}\n", writer.body)
}

#[derive(Clone, Copy, PartialEq)]
struct Ty {
    is_float: bool,
    bits: u32,
    lanes: Option<u32>,
}

impl Ty {
    const fn int(bits: u32) -> Ty {
        Ty { is_float: false, bits, lanes: None }
    }

    fn lane(self) -> Ty {
        Ty { lanes: None, ..self }
    }

    /// The same number of lanes, of another type.
    fn of(self, lane: Ty) -> Ty {
        Ty { lanes: self.lanes, ..lane }
    }

    fn total_bits(self) -> u32 {
        self.bits * self.lanes.unwrap_or(1)
    }

    fn suffix(self) -> String {
        let lanes = self.lanes.map_or(String::new(), |lanes| format!("v{lanes}"));
        format!("{lanes}{}{}", if self.is_float { 'f' } else { 'i' }, self.bits)
    }

    /// A constant, whose lanes `number` gives.
    fn constant(self, mut number: impl FnMut() -> String) -> String {
        let Some(lanes) = self.lanes else { return number() };
        format!("<{}>", (0..lanes).map(|_| format!("{} {}", self.lane(), number())).collect::<Vec<_>>().join(", "))
    }

    fn splat(self, number: impl ToString) -> String {
        self.constant(|| number.to_string())
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lanes, self.is_float, self.bits) {
            (Some(lanes), ..) => write!(out, "<{lanes} x {}>", self.lane()),
            (None, true, 32) => write!(out, "float"),
            (None, true, _) => write!(out, "double"),
            (None, false, bits) => write!(out, "i{bits}"),
        }
    }
}

struct Writer {
    rng: Rng,
    body: String,
    symbols: BTreeSet<String>,
    names: u32,
}

impl Writer {
    fn line(&mut self, line: String) {
        self.body += &(line + "\n");
    }

    fn name(&mut self) -> u32 {
        self.names += 1;
        self.names
    }

    fn emit(&mut self, instruction: String) -> String {
        let name = format!("%v{}", self.name());
        self.line(format!("{name} = {instruction}"));
        name
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.rng.choice(words.split(' ').collect::<Vec<_>>()).unwrap()
    }

    fn int_type(&mut self) -> Ty {
        let any = self.rng.u32(1..=64);
        Ty::int(self.rng.choice([1, 8, 16, 24, 32, 32, 48, 64, 64, 64, any, any, any, any]).unwrap())
    }

    fn float_type(&mut self) -> Ty {
        Ty { is_float: true, bits: 32 << self.rng.u32(..2), lanes: None }
    }

    fn any_type(&mut self) -> Ty {
        let lane = if self.rng.u8(..5) == 0 { self.float_type() } else { self.int_type() };
        Ty { lanes: (self.rng.u8(..5) == 0).then(|| self.rng.choice([1, 2, 2, 3, 4, 4, 8]).unwrap()), ..lane }
    }

    fn number(&mut self, ty: Ty) -> String {
        if ty.is_float {
            let (fraction, large) = (self.rng.f64() * 20.0 - 10.0, self.rng.i64(..) as f64);
            let edges = [0.0, -0.0, 0.5, -2.5, 1e-40, f64::INFINITY, f64::NAN, fraction, fraction, large, large / 1e8];
            let number = self.rng.choice(edges).unwrap();
            return format!("0x{:016X}", if ty.bits == 32 { f64::from(number as f32) } else { number }.to_bits());
        }
        let (top, power, any) = (1i64 << (ty.bits - 1), 1i64 << self.rng.u32(..ty.bits), self.rng.i64(..));
        let edges = [0, 1, -1, 32, top, !top, power, power.wrapping_sub(1), 0xffff_ffff, any, any, any >> (any & 63)];
        (self.rng.choice(edges).unwrap() << (64 - ty.bits) >> (64 - ty.bits)).to_string()
    }

    fn value(&mut self, ty: Ty, depth: u32) -> String {
        match self.rng.u8(..6) {
            0 => ty.constant(|| self.number(ty)),
            1..4 if depth > 0 => self.operation(ty, depth - 1),
            _ => self.hidden(ty),
        }
    }

    fn hidden(&mut self, ty: Ty) -> String {
        let Some(lanes) = ty.lanes else {
            let (global, number) = (self.name(), self.number(ty));
            self.symbols.insert(format!("@g{global} = global {ty} {number}"));
            return self.emit(format!("load volatile {ty}, ptr @g{global}"));
        };
        (0..lanes).fold("poison".to_owned(), |vector, lane| {
            let element = self.hidden(ty.lane());
            self.emit(format!("insertelement {ty} {vector}, {} {element}, i32 {lane}", ty.lane()))
        })
    }

    fn operation(&mut self, ty: Ty, depth: u32) -> String {
        let mut result = match self.rng.u8(..4) {
            0 => self.movement(ty, depth),
            _ if ty.is_float => self.on_floats(ty, depth),
            1 if ty.bits == 1 => self.test(ty, depth),
            _ => self.on_integers(ty, depth),
        };
        if ty.is_float {
            // Which NaN an operation gives is left open.
            let is_nan = self.emit(format!("fcmp uno {ty} {result}, {result}"));
            let (flags, nan) = (ty.of(Ty::int(1)), ty.splat("0x7FF8000000000000"));
            result = self.emit(format!("select {flags} {is_nan}, {ty} {nan}, {ty} {result}"));
        }
        self.show(ty, &result);
        result
    }

    fn show(&mut self, ty: Ty, value: &str) {
        let name = self.names;
        for lane in 0..ty.lanes.unwrap_or(1) {
            let element =
                ty.lanes.map_or(value.to_owned(), |_| self.emit(format!("extractelement {ty} {value}, i8 {lane}")));
            let bits = self.emit(format!("bitcast {} {element} to i{}", ty.lane(), ty.bits));
            let wide = self.resize(Ty::int(ty.bits), &bits, Ty::int(64), "zext");
            self.line(format!("call void @show(i32 {name}, i64 {wide})"));
        }
    }

    fn resize(&mut self, from: Ty, value: &str, to: Ty, extend: &str) -> String {
        let op = [(from.bits < to.bits, extend), (from.bits > to.bits, "trunc"), (true, "bitcast")];
        self.emit(format!("{} {from} {value} to {to}", op.iter().find(|it| it.0).unwrap().1))
    }

    fn call(&mut self, result: impl fmt::Display, name: &str, arguments: &[(Ty, &str)]) -> String {
        let name = format!("@llvm.{name}.{}{}", arguments[0].0.suffix(), if name == "ldexp" { ".i32" } else { "" });
        let types: Vec<String> = arguments.iter().map(|(ty, _)| ty.to_string()).collect();
        let arguments: Vec<String> = arguments.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
        self.symbols.insert(format!("declare {result} {name}({})", types.join(", ")));
        self.emit(format!("call {result} {name}({})", arguments.join(", ")))
    }

    fn intrinsic(&mut self, ty: Ty, names: &'static str, count: usize, depth: u32) -> String {
        let (name, values) = (self.word(names), (0..count).map(|_| self.value(ty, depth)).collect::<Vec<_>>());
        self.call(ty, name, &values.iter().map(|value| (ty, value.as_str())).collect::<Vec<_>>())
    }

    /// Any number below `bound`, which `ty` can hold.
    fn below(&mut self, ty: Ty, bound: u32) -> String {
        if self.rng.bool() {
            return ty.constant(|| self.rng.u32(..bound).to_string());
        }
        let any = self.hidden(ty);
        self.emit(format!("urem {ty} {any}, {}", ty.splat(bound)))
    }

    fn on_integers(&mut self, ty: Ty, depth: u32) -> String {
        let (flags, flag) = (ty.of(Ty::int(1)), Ty::int(1));
        match self.rng.u8(..18) {
            0..3 => {
                let (op, x, y) = (self.word("add sub mul and or xor"), self.value(ty, depth), self.value(ty, depth));
                self.emit(format!("{op} {ty} {x}, {y}"))
            }
            3 | 4 => {
                let (op, x, amount) = (self.word("shl lshr ashr"), self.value(ty, depth), self.below(ty, ty.bits));
                self.emit(format!("{op} {ty} {x}, {amount}"))
            }
            5 if ty.bits > 2 => {
                let (op, x, y) = (self.word("sdiv udiv srem urem"), self.value(ty, depth), self.value(ty, depth));
                let next = self.emit(format!("add {ty} {y}, {}", ty.splat(1)));
                let may_trap = self.emit(format!("icmp ult {ty} {next}, {}", ty.splat(2)));
                let y = self.emit(format!("select {flags} {may_trap}, {ty} {}, {ty} {y}", ty.splat(2)));
                self.emit(format!("{op} {ty} {x}, {y}"))
            }
            6 | 7 => {
                let from = ty.of(self.int_type());
                let (x, extend) = (self.value(from, depth), self.word("zext sext"));
                self.resize(from, &x, ty, extend)
            }
            8 => {
                let (from, signs) = (ty.of(self.float_type()), self.word("si ui"));
                let (x, limit) = (self.value(from, depth), 2f64.powi(ty.bits as i32 - i32::from(signs == "si")));
                let size = self.call(from, "fabs", &[(from, &x)]);
                let fits =
                    self.emit(format!("fcmp olt {from} {size}, {}", from.splat(format!("0x{:X}", limit.to_bits()))));
                let x = if signs == "si" { x } else { size };
                let x = self.emit(format!("select {flags} {fits}, {from} {x}, {from} zeroinitializer"));
                self.emit(format!("fpto{signs} {from} {x} to {ty}"))
            }
            9 => self.intrinsic(ty, "smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat", 2, depth),
            10 => self.intrinsic(
                ty,
                if ty.bits.is_multiple_of(16) { "bswap ctpop bitreverse" } else { "ctpop bitreverse" },
                1,
                depth,
            ),
            11 => self.intrinsic(ty, "fshl fshr", 3, depth),
            12 => {
                let (name, x) = (self.word("abs ctlz cttz"), self.value(ty, depth));
                self.call(ty, name, &[(ty, &x), (flag, "false")])
            }
            13 | 14 if ty.lanes.is_none() => {
                let name = format!("{}.with.overflow", self.word("sadd uadd ssub usub smul umul"));
                let (x, y, pair) = (self.value(ty, depth), self.value(ty, depth), format!("{{ {ty}, i1 }}"));
                let both = self.call(&pair, &name, &[(ty, &x), (ty, &y)]);
                let overflows = self.emit(format!("extractvalue {pair} {both}, 1"));
                self.show(flag, &overflows);
                self.emit(format!("extractvalue {pair} {both}, 0"))
            }
            16 => {
                let (from, pointers) = (ty.of(self.int_type()), ty.to_string().replace(&ty.lane().to_string(), "ptr"));
                let x = self.value(from, depth);
                let pointer = self.emit(format!("inttoptr {from} {x} to {pointers}"));
                self.emit(format!("ptrtoint {pointers} {pointer} to {ty}"))
            }
            15 if ty.lanes.is_none() => {
                let vector = Ty { lanes: Some(self.rng.u32(1..5)), ..ty };
                let name = format!("vector.reduce.{}", self.word("add mul and or xor smax smin umax umin"));
                let x = self.value(vector, depth);
                self.call(ty, &name, &[(vector, &x)])
            }
            _ => {
                let (holds, extend) = (self.test(flags, depth), self.word("zext sext"));
                self.resize(flags, &holds, ty, extend)
            }
        }
    }

    fn test(&mut self, ty: Ty, depth: u32) -> String {
        let (compared, op, predicate) = match self.rng.u8(..4) {
            0 => (self.float_type(), "fcmp", "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true"),
            _ => (self.int_type(), "icmp", "eq ne slt sle sgt sge ult ule ugt uge"),
        };
        let (compared, predicate) = (ty.of(compared), self.word(predicate));
        let (x, y) = (self.value(compared, depth), self.value(compared, depth));
        self.emit(format!("{op} {predicate} {compared} {x}, {y}"))
    }

    fn on_floats(&mut self, ty: Ty, depth: u32) -> String {
        match self.rng.u8(..10) {
            0 => {
                let (op, x, y) = (self.word("fadd fsub fmul fdiv frem"), self.value(ty, depth), self.value(ty, depth));
                self.emit(format!("{op} {ty} {x}, {y}"))
            }
            1..4 => {
                let from = ty.of(self.int_type());
                let (op, x) = (self.word("sitofp uitofp"), self.value(from, depth));
                self.emit(format!("{op} {from} {x} to {ty}"))
            }
            4 => {
                let from = Ty { bits: 96 - ty.bits, ..ty };
                let x = self.value(from, depth);
                let x = self.emit(format!("fneg {from} {x}"));
                self.emit(format!("{} {from} {x} to {ty}", if ty.bits == 32 { "fptrunc" } else { "fpext" }))
            }
            5 => self.intrinsic(ty, "copysign copysign pow", 2, depth),
            6 => self.intrinsic(ty, "fma fmuladd", 3, depth),
            7 if ty.lanes.is_none() => {
                let (x, exponent) = (self.hidden(ty), self.below(Ty::int(32), 200));
                self.call(ty, "ldexp", &[(ty, &x), (Ty::int(32), &exponent)])
            }
            8 => {
                let (name, x, y) = (self.word("minnum maxnum"), self.hidden(ty), self.hidden(ty));
                self.call(ty, name, &[(ty, &x), (ty, &y)])
            }
            _ => {
                let names = "fabs sqrt floor ceil trunc round rint nearbyint sin cos tan exp exp2 log log2 log10";
                self.intrinsic(ty, names, 1, depth)
            }
        }
    }

    /// An operation that only moves bits.
    fn movement(&mut self, ty: Ty, depth: u32) -> String {
        let index = Ty::int(self.rng.choice([4, 8, 32, 64]).unwrap());
        match (self.rng.u8(..7), ty.lanes) {
            (0, _) => {
                let flags = if self.rng.bool() { Ty::int(1) } else { ty.of(Ty::int(1)) };
                let (condition, x, y) = (self.value(flags, depth), self.value(ty, depth), self.value(ty, depth));
                let chosen = self.emit(format!("select {flags} {condition}, {ty} {x}, {ty} {y}"));
                self.emit(format!("freeze {ty} {chosen}"))
            }
            (1, _) => self.swapping_loop(ty, depth),
            (2 | 3, _) if ty.total_bits().is_multiple_of(8) => {
                let x = self.value(ty, depth);
                let address = self.in_area(1);
                self.line(format!("store {ty} {x}, ptr {address}, align 1\ncall void @show_area(i32 {})", self.names));
                self.emit(format!("load {ty}, ptr {address}, align 1"))
            }
            (4, None) => {
                let vector = Ty { lanes: Some(3), ..ty };
                let (x, lane) = (self.value(vector, depth), self.below(index, 3));
                self.emit(format!("extractelement {vector} {x}, {index} {lane}"))
            }
            (4, Some(lanes)) => {
                let (x, element, lane) =
                    (self.value(ty, depth), self.value(ty.lane(), depth), self.below(index, lanes));
                self.emit(format!("insertelement {ty} {x}, {} {element}, {index} {lane}", ty.lane()))
            }
            (5, Some(_)) => {
                let (from, mask) = (Ty { lanes: Some(3), ..ty }, ty.of(Ty::int(32)));
                let (x, y) = (self.value(from, depth), self.value(from, depth));
                let picks = mask.constant(|| self.rng.u32(..6).to_string());
                self.emit(format!("shufflevector {from} {x}, {from} {y}, {mask} {picks}"))
            }
            _ => {
                let total = ty.total_bits();
                let widths = (1..=64).filter(|&bits| total.is_multiple_of(bits) && total / bits <= 16);
                let bits = self.rng.choice(widths.chain([ty.bits]).collect::<Vec<_>>()).unwrap();
                let lanes = Some(total / bits).filter(|&lanes| lanes > 1);
                let from = Ty { is_float: matches!(bits, 32 | 64) && self.rng.bool(), bits, lanes };
                // LLVM 19 folds a constant wrongly where a lane straddles two.
                let x = if ty.bits.is_multiple_of(bits) { self.value(from, depth) } else { self.hidden(from) };
                self.emit(format!("bitcast {from} {x} to {ty}"))
            }
        }
    }

    /// Two phis that trade values on each turn.
    fn swapping_loop(&mut self, ty: Ty, depth: u32) -> String {
        let (x, y, turns, n) = (self.value(ty, depth), self.value(ty, depth), self.rng.u8(1..4), self.name());
        let op = if ty.is_float { "fadd" } else { self.word("add mul xor") };
        self.line(format!(
            "br label %before{n}\nbefore{n}:\nbr label %loop{n}\nloop{n}:
            %x{n} = phi {ty} [{x}, %before{n}], [%y{n}, %loop{n}]
            %y{n} = phi {ty} [{y}, %before{n}], [%z{n}, %loop{n}]
            %turn{n} = phi i8 [1, %before{n}], [%next{n}, %loop{n}]
            %z{n} = {op} {ty} %x{n}, %y{n}
            %next{n} = add i8 %turn{n}, 1
            %more{n} = icmp ult i8 %turn{n}, {turns}
            br i1 %more{n}, label %loop{n}, label %after{n}\nafter{n}:"
        ));
        format!("%y{n}")
    }

    fn in_area(&mut self, align: u32) -> String {
        let offset = self.rng.u32(..16) * align;
        self.emit(format!("getelementptr i8, ptr @area, i32 {offset}"))
    }

    fn transfer(&mut self) {
        let (align, name, volatile) = (1 << self.rng.u32(..3), self.word("memset memcpy memmove"), self.rng.bool());
        let (to, mut from, length) = (self.in_area(align), self.in_area(align), self.rng.u32(..40 * align));
        let (suffix, second) = if name == "memset" { ("p0.i32", "i8") } else { ("p0.p0.i32", "ptr") };
        from = match name {
            "memset" => self.value(Ty::int(8), 0),
            "memcpy" => format!("align {align} {}", self.emit(format!("getelementptr i8, ptr {from}, i32 256"))),
            _ => format!("align {align} {from}"),
        };
        self.symbols.insert(format!("declare void @llvm.{name}.{suffix}(ptr, {second}, i32, i1)"));
        self.line(format!(
            "call void @llvm.{name}.{suffix}(ptr align {align} {to}, {second} {from}, i32 {length}, i1 {volatile})"
        ));
        self.line(format!("call void @show_area(i32 {})", self.names));
    }
}
