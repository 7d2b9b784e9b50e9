// The tree-sitter grammar of RUNS. It accepts all that the real parser does, and a little more:
// reporting mistakes is the language server's job. `src/scanner.c` reads the layout.

const BINARY_OPERATORS = [
  ["or"],
  ["and"],
  ["==", "!=", "<", "<=", ">", ">="],
  ["??"],
  ["|"],
  ["^"],
  ["&"],
  ["<<", ">>", ">>>"],
  ["+", "-", "++"],
  ["*", "/", "%"],
];
const COMPARISON = BINARY_OPERATORS.findIndex((level) => level.includes("==")) + 1;
const CAST = BINARY_OPERATORS.length + 1;
const UNARY = CAST + 1;
const POSTFIX = UNARY + 1;

const DIGITS = /\d[\d_]*/;

const commas = (item) => seq(item, repeat(seq(",", item)), optional(","));
const oneOf = (words) => (words.length > 1 ? choice(...words) : words[0]);
const key = (...words) => seq(oneOf(words), ":");
const lines = ($, entry) => repeat(seq($._line, entry));

/** A word that is a name elsewhere. The scanner tells which it is from what follows. */
const word = ($, text) => alias($[`_${text}`], text);

/** Only the scanner can tell the `??` of `a as int ?? 0` from that of the type `int??`. */
const operator = ($, words) => (words[0] === "??" ? alias($._fallback, "??") : oneOf(words));

/** While a line is being typed it may lack its closer, and the lines below still parse. */
const within = ($, [opener, closer], inside) => seq(opener, inside, choice(closer, $._missing_closer));

/** Ends a line, and takes what is indented under it, if anything is. */
const under = ($, entries) => seq($._line_end, optional(seq($._indent, entries, $._dedent)));

export default grammar({
  name: "runs",

  // In the order of `enum Token` in the scanner.
  externals: ($) => [
    "type",
    "enum",
    "field",
    "record",
    "const",
    "extend",
    "processor",
    "bundle",
    "network",
    "test",
    $._declaration_end,
    $._line_end,
    $._line,
    $._key_line,
    $._field_line,
    $._item_line,
    $._branch_line,
    $._indent,
    $._hang,
    $._dedent,
    $._has_fields_section,
    $._missing_closer,
    $._missing_value,
    $.prefix,
    $._field_prefix,
    $._const_prefix,
    $._max,
    $._inout,
    $._return,
    $._continue,
    $._match,
    $._expect,
    $._advance,
    "?",
    $._fallback,
    $.comment,
    $._recovering,
  ],

  extras: ($) => [/\s/, $.comment],
  word: ($) => $.identifier,
  supertypes: ($) => [$._declaration, $._statement, $._expression, $._type],

  rules: {
    source_file: ($) => repeat(seq($._declaration, $._declaration_end)),

    _declaration: ($) =>
      choice(
        $.type_declaration,
        $.enum_declaration,
        $.field_declaration,
        $.record_declaration,
        $.const_declaration,
        $.extend_declaration,
        $.processor_declaration,
        $.bundle_declaration,
        $.network_declaration,
        $.test_declaration,
      ),

    type_declaration: ($) => seq("type", $._header, lines($, $.annotation)),
    enum_declaration: ($) => seq("enum", $._header, lines($, $.member)),
    record_declaration: ($) => seq("record", $._header, optional($._record_body)),
    extend_declaration: ($) => seq("extend", $._header, optional($._record_body)),
    processor_declaration: ($) => seq("processor", $._signature, optional($._body)),
    bundle_declaration: ($) => seq("bundle", $._signature, optional($._body)),
    network_declaration: ($) => seq("network", $._signature, optional($._body)),
    test_declaration: ($) =>
      seq(
        "test",
        field("title", $.string),
        $._line_end,
        optional(seq($._key_line, $.seed)),
        lines($, $._statement),
      ),
    seed: ($) => seq(key("seed"), $._expression, $._line_end),

    field_declaration: ($) =>
      seq(
        "field",
        field("name", choice($.identifier, alias($._field_name, $.qualified_name))),
        $._type_annotation,
        $._value_and_details,
      ),

    const_declaration: ($) =>
      seq(
        "const",
        field("name", choice($.identifier, alias($._const_name, $.qualified_name))),
        optional($._type_annotation),
        $._value_and_details,
      ),

    _header: ($) => seq($._declared, $._line_end),
    _signature: ($) => seq($._declared, optional(seq($.parameters, optional($.results))), $._line_end),
    _declared: ($) => seq(field("name", $._name), optional($.type_parameters)),
    _value_and_details: ($) => seq(optional($._value), $._line_end, lines($, $._detail)),
    _value: ($) => seq("=", field("value", $._expression)),
    _type_annotation: ($) => seq(":", field("type", $._type)),

    type_parameters: ($) => within($, "[]", commas($.type_parameter)),
    type_parameter: ($) =>
      seq(field("name", $.identifier), optional(seq(":", field("bound", $.identifier)))),
    parameters: ($) => within($, "()", optional(commas($.parameter))),
    parameter: ($) =>
      seq(optional(word($, "inout")), field("name", $.identifier), ":", $._type_and_value),
    results: ($) => seq("->", $.result, repeat(seq(",", $.result))),
    result: ($) => seq(optional(seq(field("name", $.identifier), ":")), $._type_and_value),
    _type_and_value: ($) =>
      seq(field("type", $._type), repeat($.inline_annotation), optional($._value)),
    inline_annotation: ($) => seq("(", $._key, optional(alias($._inline_text, $.text)), ")"),

    member: ($) =>
      seq(field("name", $.identifier), optional($.parameters), under($, lines($, $.annotation))),

    // Beside `fields:`, a `key: text` line is an annotation. Without it, that line is a field.
    _record_body: ($) =>
      choice(
        seq($._has_fields_section, lines($, choice($.fields, $.annotation))),
        repeat1(choice(seq($._field_line, $.field), seq($._line, $.annotation))),
      ),

    fields: ($) => seq(key("fields"), $._field_block),
    _field_block: ($) => under($, repeat(seq($._field_line, $.field))),

    field: ($) =>
      seq(
        field("name", $.identifier),
        $._type_annotation,
        optional($._value),
        under($, lines($, $._detail)),
      ),

    _detail: ($) => choice($.default, $.source, $.legend, $.annotation),
    default: ($) => seq(key("default"), $._expression, $._line_end),
    source: ($) => seq(key("source"), choice($.string, $.reference), $._line_end),
    // With no entries under it, this is an annotation.
    legend: ($) =>
      seq(
        key("legend"),
        optional($.text),
        under($, lines($, seq(choice($.legend_entry, $.text), $._line_end))),
      ),
    legend_entry: ($) => seq(alias($._legend_key, $.string), ":", $._expression),

    annotation: ($) => seq($._key, $._free_text),
    _key: ($) => seq(alias(choice($.identifier, $._dashed_key), $.key), ":"),
    _free_text: ($) => seq(optional($.text), under($, lines($, seq($.text, $._line_end)))),

    _body: ($) => repeat1(choice(seq($._key_line, $._section), seq($._line, $._statement))),

    _section: ($) =>
      choice(
        $.ports,
        $.preconditions,
        $.core,
        $.hints,
        $.wires,
        $.bundle_output,
        $.phases,
        $.arcs,
      ),

    ports: ($) => seq(key("inputs", "outputs", "requires", "produces", "state"), $._field_block),
    preconditions: ($) =>
      seq(key("preconditions"), under($, lines($, seq($._expression, $._line_end)))),
    core: ($) => seq(key("core"), $._block),
    hints: ($) => seq(key("hints"), $._free_text),

    wires: ($) => seq(key("wires"), $._line_end, repeat(seq($._item_line, $.wire))),
    wire: ($) =>
      seq("-", field("name", $.identifier), ":", field("value", $._expression), $._line_end),
    bundle_output: ($) => seq(key("output"), under($, lines($, $.assignment))),

    phases: ($) => prec.right(seq(key("phases"), $._line_end, repeat($._item))),
    arcs: ($) => prec.right(seq(key("arcs"), $._line_end, repeat($._item))),
    _item: ($) => seq($._item_line, $.step),

    // A phase or an arc.
    step: ($) =>
      seq(
        "-",
        $._hang,
        choice($._step_key, $._line_end),
        repeat(choice(seq($._line, $._step_key), $._item)),
        $._dedent,
      ),

    _step_key: ($) =>
      choice(
        seq(choice($.guard, $.target, $.action, $.dispatch, $.order, $.iterate), $._line_end),
        $.binds,
        $.phases,
        $.arcs,
      ),

    guard: ($) => seq(key("guard"), $._expression),
    target: ($) => seq(key("processor", "network"), $._expression),
    action: ($) => seq(key("skip", "remove"), $.boolean),
    dispatch: ($) => seq(key("dispatch"), $._expression),
    order: ($) => seq(key("order"), $._expression, optional(choice("ascending", "descending"))),
    iterate: ($) => seq(key("iterate"), $._expression),
    binds: ($) => seq(key("binds"), under($, lines($, $.bind))),
    bind: ($) => seq($._primary, ":", $.element_field, $._line_end),

    _statement: ($) =>
      choice(
        $.let_statement,
        $.output_statement,
        $.assignment,
        $.call_statement,
        $.break_statement,
        $.continue_statement,
        $.return_statement,
        $.expect_statement,
        $.advance_statement,
        $.match_statement,
        $.if_statement,
        $.for_statement,
      ),

    let_statement: ($) =>
      seq("let", field("name", $.identifier), optional($._type_annotation), $._value, $._line_end),
    output_statement: ($) => seq("output", field("place", $._primary), $._value, $._line_end),
    assignment: ($) =>
      seq(
        field("place", $._primary),
        choice("=", "+=", "-=", "*=", "/="),
        field("value", $._expression),
        $._line_end,
      ),
    call_statement: ($) => seq($.call, $._line_end),
    break_statement: ($) => seq("break", $._line_end),
    continue_statement: ($) => seq(word($, "continue"), $._line_end),
    return_statement: ($) => seq(word($, "return"), optional($._expression), $._line_end),
    expect_statement: ($) => seq(word($, "expect"), $._expression, $._line_end),
    advance_statement: ($) => seq(word($, "advance"), $._expression, $._line_end),

    match_statement: ($) => seq(word($, "match"), $._expression, ":", under($, lines($, $.match_arm))),
    match_arm: ($) => seq(choice("else", commas(field("member", $._primary))), ":", $._block),

    if_statement: ($) =>
      seq(
        "if",
        $._condition_and_block,
        repeat(seq($._branch_line, choice($.elif_clause, $.else_clause))),
      ),
    elif_clause: ($) => seq("elif", $._condition_and_block),
    else_clause: ($) => seq("else", ":", $._block),
    _condition_and_block: ($) => seq(field("condition", $._expression), ":", $._block),

    for_statement: ($) => seq($._for, optional(seq("from", commas($.carried))), ":", $._block),
    _for: ($) => seq("for", commas(field("name", $.identifier)), "in", $._expression),
    carried: ($) => seq(field("name", $.identifier), $._value),

    _block: ($) => under($, seq($._line, $.block)),
    block: ($) => seq($._statement, lines($, $._statement)),

    _expression: ($) =>
      choice($._primary, $.unary, $.ref, $.cast, $.binary, $.is, $.inline_if, $._missing_value),

    _primary: ($) =>
      choice(
        $.identifier,
        $.qualified_name,
        $.element,
        $.element_field,
        $.integer,
        $.float,
        $.string,
        $.boolean,
        $.none,
        $.parenthesized,
        $.list,
        $.comprehension,
        $.record,
        $.field_access,
        $.index,
        $.call,
        $.with,
      ),

    unary: ($) => prec(UNARY, seq(choice("-", "~", "not"), $._expression)),
    ref: ($) => prec(UNARY, seq("&", $._expression)),
    is: ($) => prec.left(COMPARISON, seq($._expression, "is", optional("not"), field("member", $._primary))),
    cast: ($) => prec.right(CAST, seq($._expression, "as", field("type", $._type))),
    binary: ($) =>
      choice(
        ...BINARY_OPERATORS.map((operators, level) =>
          prec.left(level + 1, seq($._expression, operator($, operators), $._expression)),
        ),
      ),
    inline_if: ($) =>
      prec.right(seq("if", $._arm, repeat(seq("elif", $._arm)), "else", $._expression)),
    _arm: ($) => seq($._expression, "then", $._expression),

    parenthesized: ($) => within($, "()", $._expression),
    list: ($) =>
      within($, "[]", optional(choice(commas($._expression), seq($._expression, ";", $._expression)))),
    comprehension: ($) => within($, "[]", seq($._expression, $._for, optional(seq("if", $._expression)))),
    record: ($) => within($, "{}", optional(commas($.entry))),
    entry: ($) =>
      seq(
        choice($._field_identifier, $._subscript),
        repeat(choice(seq(".", $._field_identifier), $._subscript)),
        $._value,
      ),

    field_access: ($) => prec(POSTFIX, seq($._primary, ".", $._field_identifier)),
    // It also stands for the bound that a `dispatch:` may restate.
    index: ($) => prec(POSTFIX, seq($._primary, $._bound)),
    with: ($) => prec(POSTFIX, seq($._primary, "with", $.record)),
    call: ($) => seq(field("function", choice($._name, $.field_access)), $.arguments),
    arguments: ($) => within($, "()", optional(commas($._expression))),
    _subscript: ($) => seq("[", $._expression, "]"),

    _type: ($) => choice($.named_type, $.optional_type, $.list_type),
    named_type: ($) => $._name,
    optional_type: ($) => prec(POSTFIX, seq($._type, "?")),
    list_type: ($) => prec(POSTFIX, seq($._type, $._bound)),
    _bound: ($) => within($, "[]", optional(seq(optional(key(alias($._max, "max"))), $._expression))),

    _name: ($) => choice($.identifier, $.qualified_name),
    qualified_name: ($) => seq($.prefix, ":", $.identifier),
    _field_name: ($) => seq(alias($._field_prefix, $.prefix), ":", $.identifier),
    _const_name: ($) => seq(alias($._const_prefix, $.prefix), ":", $.identifier),
    _field_identifier: ($) => alias($.identifier, $.field_identifier),

    identifier: () => /[A-Za-z_]\w*/,
    _dashed_key: () => /[A-Za-z_]\w*[-.][\w.-]*/,
    _legend_key: () => token(prec(1, /"([^"\\\r\n]|\\.)"/)),
    element: () => ".",
    element_field: () => /\.[A-Za-z_]\w*/,
    integer: () => token(choice(DIGITS, /0x[\da-fA-F_]+/, /0o[0-7_]+/, /0b[01_]+/)),
    float: () =>
      token(seq(DIGITS, optional(seq(".", DIGITS)), optional(/[eE][+-]?[\d_]+/), optional("fx"))),
    string: () => /"([^"\\\r\n]|\\.)*"/,
    boolean: () => choice("true", "false"),
    none: () => "none",
    reference: () => /[^\s#"]([^#\r\n]*[^\s#])?/,
    _inline_text: () => /([^\s#()]|\([^()\r\n]*\))([^#()\r\n]|\([^()\r\n]*\))*/,
    // A `#` in quotes starts no comment, and a last quote need not be closed.
    text: () => {
      const part = /[^\s#"]|"([^"\\\r\n]|\\[^\r\n])*"/;
      const last = choice(part, /"([^"#\\\r\n]|\\[^\r\n])*\\?/);
      return token(seq(repeat(seq(part, /[^\S\r\n]*/)), last));
    },
  },
});
