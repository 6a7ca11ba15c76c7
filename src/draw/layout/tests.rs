use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Reads `entry: loop; loop: loop done; done:`. Two targets are labelled T and F, and more are numbered.
fn sketch(text: &str) -> Sketch {
    let entries = text.split([';', '\n']).filter_map(|entry| entry.split_once(':'));
    let entries: Vec<(&str, Vec<&str>)> =
        entries.map(|(name, to)| (name.trim(), to.split_whitespace().collect())).collect();
    let index_of = |name: &&str| entries.iter().position(|(known, _)| known == name).unwrap();
    let mut sketch = numbered(entries.iter().map(|(_, targets)| targets.iter().map(index_of).collect()));
    sketch.boxes.iter_mut().zip(&entries).for_each(|(sketch_box, (name, _))| sketch_box.label = name.to_string());
    sketch
}

fn numbered(successors: impl Iterator<Item = Vec<usize>>) -> Sketch {
    let sketch_box = |(index, targets): (usize, Vec<usize>)| {
        let label = |at: usize| match targets.len() {
            1 => String::new(),
            2 => ["T", "F"][at].to_owned(),
            _ => at.to_string(),
        };
        let edges = targets.iter().enumerate().map(|(at, &to)| SketchEdge { to, label: label(at) }).collect();
        SketchBox { label: format!("b{index}"), edges }
    };
    Sketch { boxes: successors.enumerate().map(sketch_box).collect(), is_tree: false }
}

/// Follows a drawing as a reader would, by its characters alone.
struct Reader(Vec<Vec<char>>);

type Place = (isize, isize);
const UP: Place = (0, -1);
const DOWN: Place = (0, 1);
const LEFT: Place = (-1, 0);
const RIGHT: Place = (1, 0);

struct TracedEdge {
    from: String,
    label: String,
    to: String,
    is_double: bool,
    cells: Vec<Place>,
}

impl Reader {
    /// Fills the second cell of a wide character.
    const COVERED: char = '\0';

    fn new(text: &str) -> Reader {
        let spread = |character| [character, Reader::COVERED].into_iter().take(shapes::cells(character));
        Reader(text.lines().map(|line| line.chars().flat_map(spread).collect()).collect())
    }

    fn at(&self, (x, y): Place) -> char {
        self.0.get(y as usize).and_then(|row| row.get(x as usize)).copied().unwrap_or(' ')
    }

    fn arms(&self, place: Place) -> Vec<Place> {
        let arms = [(UP, "│└┘├┤┴║╚╝╠╣╩▼"), (DOWN, "│┌┐├┤┬║╔╗╠╣╦"), (LEFT, "─┐┘┤┬┴═╗╝╣╦╩▶"), (RIGHT, "─┌└├┬┴═╔╚╠╦╩◀")];
        arms.into_iter().filter(|(_, characters)| characters.contains(self.at(place))).map(|(arm, _)| arm).collect()
    }

    fn is_text(&self, place: Place) -> bool {
        self.arms(place).is_empty() && !" []".contains(self.at(place))
    }

    /// The text that starts at `place` and goes on in direction `step`.
    fn word(&self, place: Place, step: isize) -> String {
        let places = (0..).map(|offset| (place.0 + offset * step, place.1)).take_while(|&place| self.is_text(place));
        let mut word: Vec<char> = places.map(|place| self.at(place)).collect();
        if step < 0 {
            word.reverse();
        }
        word.into_iter().collect()
    }

    /// The name of the box that holds `place`.
    fn box_at(&self, (x, y): Place) -> Option<String> {
        let start = (0..=x).rev().find(|&at| self.at((at, y)) == '[' || (at < x && self.at((at, y)) == ']'))?;
        let inside = (start + 1..).map(|at| self.at((at, y))).take_while(|&character| character != ']');
        let name = inside.filter(|character| ![' ', '·', Reader::COVERED].contains(character));
        (self.at((start, y)) == '[').then(|| name.collect())
    }

    fn edges(&self) -> Vec<TracedEdge> {
        let mut edges = Vec::new();
        for (row, y) in self.0.iter().zip(0..) {
            for (x, from) in (0..row.len() as isize).filter_map(|x| Some((x, self.box_at((x, y))?))) {
                for (step, label) in [(DOWN, (x + 1, y + 1)), (LEFT, (x - 2, y)), (RIGHT, (x + 2, y))] {
                    if self.arms((x + step.0, y + step.1)).contains(&(-step.0, -step.1)) {
                        let label = self.word(label, if step == LEFT { -1 } else { 1 });
                        let (to, cells) = self.follow((x, y), step);
                        let is_double = "═║╔╗╚╝╠╣╦╩".contains(self.at(cells[cells.len() - 2]));
                        edges.push(TracedEdge { from: from.clone(), label, to, is_double, cells });
                    }
                }
            }
        }
        edges
    }

    /// Tries every branch of the line that leaves `start`. Exactly one must end in an arrowhead.
    fn follow(&self, start: Place, step: Place) -> (String, Vec<Place>) {
        let (mut pending, mut found) = (vec![(vec![start], step)], Vec::new());
        while let Some((mut cells, step)) = pending.pop() {
            let last = cells[cells.len() - 1];
            let (place, behind) = ((last.0 + step.0, last.1 + step.1), (-step.0, -step.1));
            assert!(!cells[1..].contains(&place), "a line runs in a circle at {place:?}");
            let arms = self.arms(place);
            cells.push(place);
            if "▼▶◀".contains(self.at(place)) {
                assert_eq!(arms, [behind], "an arrowhead points the wrong way at {place:?}");
                found.push((self.box_at((place.0 + step.0, place.1 + step.1)).expect("a box at the arrow"), cells));
            } else if arms.contains(&behind) {
                pending.extend(arms.into_iter().filter(|&arm| arm != behind).map(|arm| (cells.clone(), arm)));
            } else if self.box_at(place).is_none() {
                let is_crossing =
                    arms == [UP, DOWN] && [-1, 1].iter().all(|dx| self.arms((place.0 + dx, place.1)).len() == 2);
                assert!(step.1 == 0 && (is_crossing || self.is_text(place)), "a line breaks off at {place:?}");
                pending.push((cells, step));
            }
        }
        assert_eq!(found.len(), 1, "arrowheads reached from {start:?}");
        found.remove(0)
    }
}

/// Draws `sketch`, and checks that the text shows just that graph, and that the cells agree with the text.
fn check(sketch: &Sketch) -> String {
    let drawing = Drawing::new(sketch);
    let text = drawing.to_text();
    let reader = Reader::new(&text);
    let traced = reader.edges();
    let name = |index: usize| sketch.boxes[index].label.as_str();
    let (mut expected, mut shown) = (Vec::new(), Vec::new());
    for sketch_box in &sketch.boxes {
        expected.extend(sketch_box.edges.iter().map(|edge| (&*sketch_box.label, &*edge.label, name(edge.to))));
    }
    traced.iter().for_each(|edge| shown.extend(edge.label.split(',').map(|label| (&*edge.from, label, &*edge.to))));
    expected.sort();
    shown.sort();
    assert_eq!(shown, expected, "\n{text}");

    let cells = drawing.paint(Area { x: 0, y: 0, width: drawing.width(), height: drawing.height() });
    for edge in &traced {
        let (start, end) = (edge.cells[0], edge.cells[edge.cells.len() - 1]);
        assert!(if edge.is_double { end.1 <= start.1 } else { end.1 >= start.1 }, "direction from {start:?}\n{text}");
        for &(x, y) in &edge.cells[1..] {
            let Owner::Edge(point) = cells[y as usize][x as usize].owner else { panic!("no edge at {x},{y}\n{text}") };
            let is_crossed = name(point.target) != edge.to || point.is_back != edge.is_double;
            assert!(!is_crossed || reader.arms((x, y)) == [UP, DOWN], "a shared line at {x},{y}\n{text}");
        }
    }
    for index in 0..sketch.boxes.len() {
        let Area { x, y, width, .. } = drawing.label_area(index);
        assert_eq!(reader.box_at((x as isize, y as isize)).as_deref(), Some(name(index)));
        assert_eq!([x, x + width - 1].map(|x| cells[y][x].owner), [Owner::Box(index); 2]);
    }
    text
}

/// The picture with all but the edges of box `index` blanked out.
fn lit(drawing: &Drawing, index: usize) -> String {
    let shown = |cell: &Cell| match cell.owner {
        Owner::Edge(point) if !drawing.is_on_edge_of(point, index) => Some(' '),
        _ => cell.character,
    };
    let rows = drawing.paint(Area { x: 0, y: 0, width: drawing.width(), height: drawing.height() });
    rows.iter().map(|row| row.iter().filter_map(shown).collect::<String>().trim_end().to_owned() + "\n").collect()
}

#[test]
fn familiar_shapes() {
    let shapes = [
        "entry: while.cond; while.cond: while.body while.end; while.body: while.cond; while.end:",
        "entry: then else; then: end; else: end; end: again out; again: out; out:",
        "entry: outer; outer: inner done; inner: if next; if: then inc; then: inc; inc: inner; next: outer; done:",
        "entry: cond; cond: body end; body: break test; break: end; test: cond rest; rest: cond; end:",
        "a: b else; b: then c; c: then else; then: end; else: end; end:",
        "a: ret.1 b; ret.1: exit; b: ret.2 c; ret.2: exit; c: ret.3 rest; ret.3: exit; rest: exit; exit:",
        "switch: other one two two three; other: end; one: end; two: three; three: end; end:",
        "switch: one loop end; one: end; loop: if end; if: then latch; then: latch; latch: loop; end:",
        "entry: loop exit; loop: loop exit; exit:",
        "entry: left right; left: right exit; right: left; exit:",
        "entry: 结束 结束; dead: 结束; 结束:; lost:",
    ];
    let pictures = shapes.map(|text| format!("{text}\n\n{}", check(&sketch(text)))).join("\n");
    insta::assert_snapshot!(pictures);
}

#[test]
fn only_a_boxs_own_part_of_a_trunk_is_lit() {
    let drawing = Drawing::new(&sketch("a: b end; b: c end; c: d end; d: a end; end:"));
    let pictures = [0, 2].map(|index| lit(&drawing, index)).join("\n");
    insta::assert_snapshot!(pictures);
}

#[test]
fn inverting_a_loops_test_changes_only_its_labels() {
    let plain = check(&sketch("entry: head; head: body exit; body: then head; then: head; exit:"));
    let inverted = check(&sketch("entry: head; head: exit body; body: head then; then: head; exit:"));
    assert_eq!(plain.replace('T', "F"), inverted.replace('T', "F"));
}

#[test]
fn labels_are_cut_and_made_safe() {
    let cases = [
        ("a.very.long.name.that.goes.on.and.on.17", "[a.very.long.nam…nd.on.17]\n"),
        ("一二三四五六七八九十一二三四五", "[一二三四五六七…二三四五]\n"),
        ("\x1b[2J\u{200b}", "[␛[2J]\n"),
        ("", "[ ]\n"),
    ];
    for (label, expected) in cases {
        let boxes = vec![SketchBox { label: label.to_owned(), edges: Vec::new() }];
        assert_eq!(Drawing::new(&Sketch { boxes, is_tree: false }).to_text(), expected);
    }
    assert_eq!(Drawing::new(&Sketch::default()).to_text(), "");
}

/// Were anything recursive, or as costly as edges are long, these would not finish.
#[test]
fn huge_graphs_draw() {
    const LAST: usize = 10_000;
    let shapes: [fn(usize) -> Vec<usize>; 3] = [
        |at| if at < LAST / 2 { vec![at + 1, LAST - at] } else { vec![LAST - at - 1] },
        |at| vec![at + 1, LAST.min(at + LAST / 2)],
        |at| if at == 0 { (1..LAST).collect() } else { vec![LAST] },
    ];
    for successors in shapes {
        let drawing = Drawing::new(&numbered((0..LAST).map(successors).chain([Vec::new()])));
        let row = drawing.paint(drawing.label_area(LAST)).remove(0);
        assert_eq!(row.iter().filter_map(|cell| cell.character).collect::<String>(), format!("[b{LAST}]"));
    }
}

/// Graphs whose edges mostly go a little way forwards, as in programs, with some that go anywhere.
fn graphs() -> impl Strategy<Value = Sketch> {
    let jump = prop_oneof![5 => 1..4_usize, 2 => 0..100_usize];
    let jumps = prop_oneof![8 => prop::collection::vec(jump.clone(), 1..3), 1 => prop::collection::vec(jump, 0..12)];
    let padding = prop::sample::select(vec!["", "", ".end", ".cond.lr.ph", "循环"]);
    prop::collection::vec((jumps, padding, prop::bool::weighted(0.1)), 1..24).prop_map(|boxes| {
        let targets = |(at, (jumps, ..)): (usize, &(Vec<usize>, _, _))| {
            jumps.iter().map(|jump| (at + jump) % boxes.len()).collect()
        };
        let mut sketch = numbered(boxes.iter().enumerate().map(targets));
        for (sketch_box, &(_, padding, is_unlabelled)) in sketch.boxes.iter_mut().zip(&boxes) {
            sketch_box.label.push_str(padding);
            sketch_box.edges.iter_mut().filter(|_| is_unlabelled).for_each(|edge| edge.label.clear());
        }
        sketch
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_graph_can_be_read_back(sketch in graphs()) {
        check(&sketch);
    }

    #[test]
    fn a_viewport_is_a_part_of_the_whole(sketch in graphs(), x in 0..30_usize, y in 0..30_usize) {
        let drawing = Drawing::new(&sketch);
        let whole = drawing.paint(Area { x: 0, y: 0, width: 50, height: 40 });
        for (row, whole_row) in drawing.paint(Area { x, y, width: 12, height: 6 }).iter().zip(&whole[y..]) {
            let mut expected = whole_row[x..x + 12].to_vec();
            expected[0].character.get_or_insert(' ');
            expected[11].character = whole_row[x + 12].character.map_or(Some(' '), |_| expected[11].character);
            prop_assert_eq!(row, &expected);
        }
    }
}
