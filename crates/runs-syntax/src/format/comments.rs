//! Places comments. A comment's column says what it documents, so one that is further right than
//! a declaration, field or member stays so, and one that is not stays so too.

use super::INDENT_WIDTH;
use super::lines::{Column, Line, Role};

/// The least space between code and its trailing comment.
const GAP: usize = 2;

/// Code that is wider than this does not push its neighbours' comments to the right.
const MAX_ALIGNED_WIDTH: usize = 72;

/// Indents the comments that have a line to themselves.
pub(super) fn indent(lines: &mut [Line]) {
    let mut placer = CommentPlacer::default();
    let mut rest = lines;
    while !rest.is_empty() {
        let count = rest.iter().take_while(|line| line.role == Role::Comment).count();
        let (comments, below) = rest.split_at_mut(count);
        let (next, below) = below.split_at_mut(below.len().min(1));
        for comment in comments {
            placer.place(comment, next.first());
        }
        if let Some(line) = next.first() {
            placer.advance_past(line);
        }
        rest = below;
    }
}

/// Lines up the trailing comments of neighbouring lines that have the same indent.
pub(super) fn align(lines: &mut [Line]) {
    let mut start = 0;
    while let Some(first) = lines.get(start) {
        let belongs = |line: &&Line| match line.role {
            _ if line.follows_blank || first.role == Role::Comment => false,
            Role::Comment => false,
            Role::TrailingContinuation => true,
            _ => line.indent.new == first.indent.new,
        };
        let end = start + 1 + lines[start + 1..].iter().take_while(belongs).count();
        align_run(&mut lines[start..end]);
        start = end;
    }
}

fn align_run(run: &mut [Line]) {
    let widths = run.iter().filter(|line| line.trailing_comment.is_some()).map(Line::width);
    let widest = widths.filter(|&width| width <= MAX_ALIGNED_WIDTH).max().unwrap_or(0);
    let mut column = 0;
    for line in run {
        let width = line.width();
        if let Some(trailing_comment) = &mut line.trailing_comment {
            column = widest.max(width) + GAP;
            trailing_comment.column.new = column;
        } else if line.role == Role::TrailingContinuation {
            line.indent.new = column;
        }
    }
}

/// The state of the code above the next comment.
#[derive(Default)]
struct CommentPlacer {
    /// The indents of the last line and of those that it is nested in, outermost first.
    levels: Vec<Column>,
    is_parent: bool,
    /// The field, member or constant that is still taking comments as its documentation.
    owner: Option<Column>,
    /// Where the trailing comment on the line just above was written.
    trailing_comment: Option<usize>,
}

impl CommentPlacer {
    fn advance_past(&mut self, line: &Line) {
        if matches!(line.role, Role::Continuation | Role::Closer) {
            self.is_parent |= line.is_parent;
        } else {
            let Column { old, new } = line.indent;
            while self.levels.pop_if(|level| level.old >= old || level.new >= new).is_some() {}
            self.levels.push(line.indent);
            self.is_parent = line.is_parent;
        }
        if is_documented(line) || line.ends_params || line.owner.is_none() {
            self.owner = line.owner;
        }
        self.trailing_comment =
            line.trailing_comment.as_ref().map(|trailing_comment| trailing_comment.column.old);
    }

    fn place(&mut self, comment: &mut Line, next: Option<&Line>) {
        let old = comment.indent.old;
        let below = next.map_or(Column::default(), |line| line.indent);
        let ended = self.owner.take_if(|owner| old <= owner.old);
        let continues = old > below.old && ended.is_none() && !comment.follows_blank;
        self.trailing_comment = self.trailing_comment.filter(|&column| continues && column == old);
        if self.trailing_comment.is_some() {
            comment.role = Role::TrailingContinuation;
            return;
        }

        let wanted = match next.map(|line| line.role) {
            Some(Role::Closer) => below.new + INDENT_WIDTH,
            Some(Role::Continuation) => below.new,
            _ if old <= below.old => below.new,
            _ if next.is_some_and(is_documented) => self.level(old).max(below.new + INDENT_WIDTH),
            _ => self.level(old).max(below.new),
        };
        comment.indent.new = match (self.owner, ended) {
            (Some(owner), _) => wanted.max(owner.new + INDENT_WIDTH),
            (_, Some(owner)) => wanted.min(owner.new),
            _ => wanted,
        };
    }

    /// The new indent for what was written in column `old` and belongs to the code above.
    fn level(&self, old: usize) -> usize {
        let at = self.levels.partition_point(|level| level.old < old);
        match (self.levels.get(at), self.levels.last()) {
            (Some(level), _) => level.new,
            (None, Some(last)) if self.is_parent => last.new + INDENT_WIDTH,
            (None, last) => last.map_or(0, |last| last.new),
        }
    }
}

fn is_documented(line: &Line) -> bool {
    matches!(line.role, Role::Declaration(_) | Role::FieldOrMember)
}
