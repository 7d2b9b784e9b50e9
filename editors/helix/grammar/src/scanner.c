// The layout of RUNS, and the words whose meaning depends on what follows them.
//
// Layout tokens have no width. Each stands at the end of a line and says what the next line is, so
// a node ends with its last line, and a comment above a declaration is that declaration's sibling.

#include <string.h>

#include "tree_sitter/alloc.h"
#include "tree_sitter/parser.h"

// In the order of `externals` in grammar.js. The declaration words come first.
enum Token {
    TEST = 9,
    DECLARATION_END,
    LINE_END,
    LINE,        // the next line is in the current block
    KEY_LINE,    // ...and starts with `word:`
    FIELD_LINE,  // ...and has more after that
    ITEM_LINE,   // ...or starts with `-`
    BRANCH_LINE, // ...or with `elif` or `else`
    INDENT,
    HANG, // the keys of a step, after its `-`
    DEDENT,
    HAS_FIELDS_SECTION,
    MISSING_CLOSER, // the line is unfinished, and the next starts afresh
    MISSING_VALUE,
    PREFIX,
    FIELD_PREFIX,
    CONST_PREFIX,
    MAX,
    INOUT,
    RETURN, // and the other words that may start a statement
    QUESTION = RETURN + 5,
    FALLBACK,
    COMMENT,
    RECOVERING, // no rule has it, so it is valid only when tree-sitter tries every token
};

static const char *const DECLARATION_WORDS[] = {
    "type", "enum", "field", "record", "const", "extend", "processor", "bundle", "network", "test", NULL,
};
static const char *const INFIX_WORDS[] = {
    "and", "or", "as", "with", "then", "elif", "else", "from", "for", "if", NULL,
};
static const char *const BINDING_WORDS[] = {"let", "output", NULL};
static const char *const BLOCK_WORDS[] = {"if", "for", NULL};
static const char *const STATEMENT_WORDS[] = {"return", "continue", "match", "expect", "advance", NULL};
static const char *const BRANCH_WORDS[] = {"elif", "else", NULL};
static const char *const BUILT_IN_TYPES[] = {
    "int",   "int8",    "int16",   "int32", "int64",  "uint8", "uint16", "uint32", "uint64",
    "i8",    "i16",     "i32",     "i64",   "u8",     "u16",   "u32",    "u64",    "float",
    "float32", "fixed16", "bool",  "string", "vec2",  "vec3",  "quat",   NULL,
};

// The language allows 256 levels of nesting.
#define MAX_DEPTH 300

typedef struct {
    uint16_t indent; // of the current line
    uint16_t depth;
    uint16_t parents[MAX_DEPTH]; // for each open block, the indent of the line that it is under
} Scanner;

// The start of a word: enough to tell it from every word above.
typedef struct {
    char text[12];
} Word;

typedef struct {
    uint16_t indent;
    bool ends_declaration, is_item, is_branch, is_key, has_value;
    Word word;
} Line;

enum Place { MARGIN, INDENTED, MID_LINE };

static void advance(TSLexer *lexer) { lexer->advance(lexer, false); }

static bool is_blank(int32_t c) { return c == ' ' || c == '\t'; }
static bool is_line_break(int32_t c) { return c == '\n' || c == '\r'; }
static bool is_capital(int32_t c) { return c >= 'A' && c <= 'Z'; }
static bool starts_word(int32_t c) { return is_capital(c) || (c >= 'a' && c <= 'z') || c == '_'; }

static bool at_line_end(TSLexer *lexer) {
    return lexer->eof(lexer) || is_line_break(lexer->lookahead) || lexer->lookahead == '#';
}

static bool eat(TSLexer *lexer, int32_t c) {
    if (lexer->lookahead != c) return false;
    advance(lexer);
    return true;
}

static uint16_t pass_blanks(TSLexer *lexer) {
    uint16_t count = 0;
    for (; is_blank(lexer->lookahead); count++) advance(lexer);
    return count;
}

static void pass_rest_of_line(TSLexer *lexer) {
    while (!lexer->eof(lexer) && !is_line_break(lexer->lookahead)) advance(lexer);
}

// Gives an empty word if none comes next.
static Word read_word(TSLexer *lexer) {
    Word word = {{0}};
    size_t length = 0;
    while (starts_word(lexer->lookahead) || (length && lexer->lookahead >= '0' && lexer->lookahead <= '9')) {
        if (length < sizeof word.text - 1) word.text[length++] = (char)lexer->lookahead;
        advance(lexer);
    }
    return word;
}

static int position(Word word, const char *const *words) {
    for (int i = 0; words[i]; i++) {
        if (strcmp(word.text, words[i]) == 0) return i;
    }
    return -1;
}

static bool is_among(Word word, const char *const *words) { return position(word, words) >= 0; }

// Tells `record ship` from `record = 1` and `record with { }`, once the first word is read.
static bool name_follows(TSLexer *lexer) {
    pass_blanks(lexer);
    Word word = read_word(lexer);
    pass_blanks(lexer);
    if (strcmp(word.text, "is") == 0) return !starts_word(lexer->lookahead) && lexer->lookahead != '"';
    return word.text[0] && !is_among(word, INFIX_WORDS);
}

// Whether the declaration word that was just read starts a declaration.
static bool declares(TSLexer *lexer, Word word) {
    if (position(word, DECLARATION_WORDS) != TEST) return name_follows(lexer);
    pass_blanks(lexer);
    return lexer->lookahead == '"';
}

static void pass_string(TSLexer *lexer) {
    advance(lexer);
    while (!lexer->eof(lexer) && !is_line_break(lexer->lookahead) && !eat(lexer, '"')) {
        eat(lexer, '\\');
        advance(lexer);
    }
}

// Passes the bracket that comes next, what is in it, its closer and the blanks after that.
static void pass_brackets(TSLexer *lexer) {
    int depth = 0;
    do {
        int32_t c = lexer->lookahead;
        depth += (c == '(' || c == '[') - (c == ')' || c == ']');
        if (c == '"') pass_string(lexer);
        else if (c == '#') pass_rest_of_line(lexer);
        else advance(lexer);
    } while (depth > 0 && !lexer->eof(lexer));
    pass_blanks(lexer);
}

// Whether the word that was just read is a name, in a line that is an assignment or wholly a call.
static bool is_assigned_or_called(TSLexer *lexer) {
    if (lexer->lookahead == '(') {
        pass_brackets(lexer);
        return at_line_end(lexer);
    }
    while (lexer->lookahead == '[' || eat(lexer, '.')) {
        pass_blanks(lexer);
        read_word(lexer);
        pass_blanks(lexer);
        if (lexer->lookahead == '[') pass_brackets(lexer);
    }
    (void)(eat(lexer, '+') || eat(lexer, '-') || eat(lexer, '*') || eat(lexer, '/'));
    return eat(lexer, '=') && lexer->lookahead != '=';
}

// Tells an `if` or `for` statement from one within an expression. It does not try to see past a string.
static bool ends_with_colon(TSLexer *lexer) {
    int32_t last = 0;
    for (; !at_line_end(lexer) && last != '"'; advance(lexer)) {
        if (!is_blank(lexer->lookahead)) last = lexer->lookahead;
    }
    return last == ':';
}

// Reads the start of the next line that has more than a comment.
static Line read_next_line(TSLexer *lexer) {
    Line line = {0};
    do {
        pass_rest_of_line(lexer);
        if (lexer->eof(lexer)) return (Line){.ends_declaration = true};
        advance(lexer);
        line.indent = pass_blanks(lexer);
    } while (at_line_end(lexer));

    line.is_item = lexer->lookahead == '-';
    line.word = read_word(lexer);
    line.is_branch = is_among(line.word, BRANCH_WORDS);
    pass_blanks(lexer);
    if (line.word.text[0] && eat(lexer, ':')) {
        bool is_prefix = read_word(lexer).text[0];
        pass_blanks(lexer);
        line.is_key = !(is_prefix && lexer->lookahead == '(');
        line.has_value = line.is_key && (is_prefix || !at_line_end(lexer));
    } else if (line.indent == 0 && is_among(line.word, DECLARATION_WORDS)) {
        line.ends_declaration = declares(lexer, line.word);
    }
    return line;
}

static bool has_fields_section(TSLexer *lexer, Line line) {
    for (uint16_t outermost = line.indent; !line.ends_declaration; line = read_next_line(lexer)) {
        if (line.indent > outermost) continue;
        outermost = line.indent;
        if (line.is_key && !line.has_value && strcmp(line.word.text, "fields") == 0) return true;
    }
    return false;
}

static bool give(TSLexer *lexer, int token) {
    lexer->result_symbol = (TSSymbol)token;
    return true;
}

static bool open_block(Scanner *scanner, TSLexer *lexer, enum Token token) {
    if (scanner->depth == MAX_DEPTH) return false;
    scanner->parents[scanner->depth++] = scanner->indent;
    return give(lexer, token);
}

static bool scan_layout(Scanner *scanner, TSLexer *lexer, const bool *valid) {
    Line line = read_next_line(lexer);
    bool is_inside = scanner->depth == 0 || line.indent > scanner->parents[scanner->depth - 1];
    if (is_inside && !line.ends_declaration) {
        if (valid[HAS_FIELDS_SECTION] && has_fields_section(lexer, line)) return give(lexer, HAS_FIELDS_SECTION);
        if (valid[INDENT] && line.indent > scanner->indent) return open_block(scanner, lexer, INDENT);
        enum Token token = LINE;
        if (valid[KEY_LINE] && line.is_key) token = KEY_LINE;
        if (valid[FIELD_LINE] && line.has_value) token = FIELD_LINE;
        if (valid[ITEM_LINE] && line.is_item) token = ITEM_LINE;
        if (valid[BRANCH_LINE] && line.is_branch) token = BRANCH_LINE;
        if (valid[token]) {
            scanner->indent = line.indent;
            return give(lexer, token);
        }
    }
    if (valid[DEDENT]) {
        // After a mistake, there may be no block left to close.
        if (scanner->depth > 0) scanner->indent = scanner->parents[--scanner->depth];
        return give(lexer, DEDENT);
    }
    return valid[DECLARATION_END] && give(lexer, DECLARATION_END);
}

// Whether the first colon of `field a:b` or `const a:b` comes before a type, as the real parser has it.
static bool colon_splits(TSLexer *lexer, Word first, bool is_field) {
    Word second = read_word(lexer);
    if (eat(lexer, ':')) {
        Word third = read_word(lexer);
        pass_blanks(lexer);
        return third.text[0] && lexer->lookahead != ':' && !is_among(third, BUILT_IN_TYPES) &&
               !is_capital(second.text[0]);
    }
    pass_blanks(lexer);
    if (lexer->lookahead == ':') return false;
    return is_field || is_among(second, BUILT_IN_TYPES) || lexer->lookahead == '[' || lexer->lookahead == '?' ||
           (is_capital(first.text[0]) && !is_capital(second.text[0]));
}

static bool scan_word(Scanner *scanner, TSLexer *lexer, const bool *valid, enum Place place) {
    Word word = read_word(lexer);
    if (!word.text[0]) return false;
    int missing = valid[MISSING_CLOSER] ? MISSING_CLOSER : MISSING_VALUE;
    if (valid[missing] && !valid[RECOVERING] && place != MID_LINE && is_blank(lexer->lookahead)) {
        if (is_among(word, BLOCK_WORDS)) return ends_with_colon(lexer) && give(lexer, missing);
        if (is_among(word, DECLARATION_WORDS)) return declares(lexer, word) && give(lexer, missing);
        if (is_among(word, BINDING_WORDS) || is_among(word, STATEMENT_WORDS)) {
            return name_follows(lexer) && give(lexer, missing);
        }
    }
    lexer->mark_end(lexer);
    bool is_spaced = pass_blanks(lexer);
    if (eat(lexer, ':')) {
        if (valid[RECOVERING]) return false;
        if (valid[MAX] && strcmp(word.text, "max") == 0) return give(lexer, MAX);
        if (is_spaced || !starts_word(lexer->lookahead)) return false;
        if (valid[FIELD_PREFIX]) return !colon_splits(lexer, word, true) && give(lexer, FIELD_PREFIX);
        if (valid[CONST_PREFIX]) return !colon_splits(lexer, word, false) && give(lexer, CONST_PREFIX);
        return valid[PREFIX] && give(lexer, PREFIX);
    }
    if (valid[INOUT] && !valid[RECOVERING] && strcmp(word.text, "inout") == 0) {
        return starts_word(lexer->lookahead) && give(lexer, INOUT);
    }
    int statement = position(word, STATEMENT_WORDS);
    if (statement >= 0 && valid[RETURN] && (!valid[RECOVERING] || place != MID_LINE)) {
        return !is_assigned_or_called(lexer) && give(lexer, RETURN + statement);
    }
    // A declaration starts even where the one before is unfinished, so a mistake goes no further.
    int token = position(word, DECLARATION_WORDS);
    if (token < 0 || !(place == MARGIN || valid[token]) || !declares(lexer, word)) return false;
    scanner->indent = scanner->depth = 0;
    return give(lexer, token);
}

// After a type, `??` is more of that type unless a value follows, as the real parser has it.
static bool scan_fallback(TSLexer *lexer, const bool *valid) {
    if (!eat(lexer, '?') || !eat(lexer, '?')) return false;
    lexer->mark_end(lexer);
    pass_blanks(lexer);
    int32_t c = lexer->lookahead;
    bool is_value = (c >= '0' && c <= '9') || (c > 0 && c < 128 && strchr("\"{.-~&", c));
    if (starts_word(c)) {
        Word word = read_word(lexer);
        is_value = !is_among(word, INFIX_WORDS) || strcmp(word.text, "if") == 0;
    }
    return (is_value || !valid[QUESTION]) && give(lexer, FALLBACK);
}

bool tree_sitter_runs_external_scanner_scan(void *payload, TSLexer *lexer, const bool *valid) {
    Scanner *scanner = payload;
    lexer->mark_end(lexer);
    if (!valid[RECOVERING]) {
        if (valid[HANG]) {
            if (!open_block(scanner, lexer, HANG)) return false;
            scanner->indent += 1 + pass_blanks(lexer);
            return true;
        }
        if (valid[LINE] || valid[DEDENT] || valid[DECLARATION_END]) return scan_layout(scanner, lexer, valid);
    }
    while (is_blank(lexer->lookahead)) lexer->advance(lexer, true);
    if (valid[LINE_END] && !valid[RECOVERING] && at_line_end(lexer)) return give(lexer, LINE_END);

    enum Place place = MID_LINE;
    while (is_blank(lexer->lookahead) || is_line_break(lexer->lookahead)) {
        place = is_line_break(lexer->lookahead) ? MARGIN : INDENTED;
        lexer->advance(lexer, true);
    }
    if (lexer->lookahead == '?') return valid[FALLBACK] && scan_fallback(lexer, valid);
    if (lexer->lookahead != '#') return scan_word(scanner, lexer, valid, place);
    pass_rest_of_line(lexer);
    lexer->mark_end(lexer);
    return give(lexer, COMMENT);
}

void *tree_sitter_runs_external_scanner_create(void) { return ts_calloc(1, sizeof(Scanner)); }

void tree_sitter_runs_external_scanner_destroy(void *payload) { ts_free(payload); }

unsigned tree_sitter_runs_external_scanner_serialize(void *payload, char *buffer) {
    const Scanner *scanner = payload;
    unsigned length = (2 + scanner->depth) * sizeof(uint16_t);
    memcpy(buffer, scanner, length);
    return length;
}

void tree_sitter_runs_external_scanner_deserialize(void *payload, const char *buffer, unsigned length) {
    Scanner *scanner = payload;
    scanner->indent = scanner->depth = 0;
    if (length > 0) memcpy(scanner, buffer, length);
}
