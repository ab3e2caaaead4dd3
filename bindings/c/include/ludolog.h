/* ludolog for C and C++. Generated from the Rust source: BLESS=1 cargo test -p ludolog-header
 *
 * - A function that can fail returns a LudologError, which is 0 on success. After an error,
 *   its `out` is empty, with a handle of 0.
 * - Every handle that is given out, that of an error, of rows or of text too, is released with
 *   ludolog_close, in any order. A closed handle, one of another kind and a null pointer that is
 *   not said to be allowed are errors.
 * - A pointer that is not null must be valid for what its parameter says, during the call.
 *   Text is UTF-8. Nothing is kept of it afterwards.
 * - Any thread may use any handle. A world or an opponent takes one call at a time. */

#ifndef LUDOLOG_H
#define LUDOLOG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// A `?` argument of a host predicate that has no value.
#define LUDOLOG_OPEN 0

// A whole number, in `integer`. In those that the library gives out, `real` repeats it.
#define LUDOLOG_INT 1

// A finite float, in `real`.
#define LUDOLOG_FLOAT 2

// A name or any other text, in `text`.
#define LUDOLOG_SYMBOL 3

// `[a, b]`, which has `items`.
#define LUDOLOG_LIST 4

// `<a, b>`, which has `items`.
#define LUDOLOG_TUPLE 5

// `pos(1, 2)`, which has `text` and `items`.
#define LUDOLOG_COMPOUND 6

// Every fact; for a timed relation, those of the latest tick.
#define LUDOLOG_FACTS 0

// Those that hold in the latest tick but not in the one before.
#define LUDOLOG_APPEARED 1

// Those that held in the tick before the latest but no longer do.
#define LUDOLOG_VANISHED 2

// Added to one of those, it spares the sorting. The order can then differ between equal worlds.
#define LUDOLOG_UNSORTED 4

// Names something that the library holds for the caller. 0 is none.
typedef uint64_t LudologHandle;

// 0 on success. Otherwise it is a handle, which is to be closed.
typedef LudologHandle LudologError;

// UTF-8 that ends in a zero byte.
typedef const char *LudologString;

// One argument of a fact. Its `kind` says which other fields count.
typedef struct LudologValue {
  uint32_t kind;
  int64_t integer;
  double real;
  // `length` bytes. Those that the library gives out are followed by a zero.
  const char *text;
  size_t length;
  const struct LudologValue *items;
  size_t count;
} LudologValue;

// `count` rows of `width` values that follow each other. They last until `handle` is closed.
typedef struct LudologRows {
  LudologHandle handle;
  const struct LudologValue *values;
  size_t count;
  size_t width;
} LudologRows;

// `length` bytes and then a zero. They last until `handle` is closed.
typedef struct LudologText {
  LudologHandle handle;
  const char *text;
  size_t length;
} LudologText;

// A file that rules can include, or read as a table.
typedef struct LudologFile {
  LudologString path;
  const uint8_t *bytes;
  size_t length;
} LudologFile;

// One question to a host predicate. The library closes it.
typedef LudologHandle LudologCall;

// A function that rules can call like a relation. It must be pure, may be called on any thread,
// and must not throw or jump out. The world that asks refuses its calls, and so does every game.
typedef struct LudologPredicate {
  // Such as `open(+Y, -X)`: `+` is given, `-` is a result, and `?` is either.
  LudologString signature;
  // Is given the `+` and `?` arguments, and calls `ludolog_call_answer` for each answer.
  void (*function)(void *context, const struct LudologValue *inputs, size_t count, LudologCall call);
  void *context;
  // May be null. It is called once when nothing can ask any more, even if compiling fails.
  void (*release)(void *context);
} LudologPredicate;

// What to compile. Whatever is not needed may be zero.
typedef struct LudologRules {
  // What errors call the text. Without a text, it is the path of a file to read.
  LudologString name;
  LudologString text;
  // Unless this is null, the rules reach these files and not the disk.
  const struct LudologFile *files;
  size_t file_count;
  const struct LudologPredicate *predicates;
  size_t predicate_count;
} LudologRules;

// Rules that have been checked.
typedef LudologHandle LudologProgram;

// A program with facts, and with the ticks that it has played.
typedef LudologHandle LudologWorld;

// Rules that make a game.
typedef LudologHandle LudologGame;

// One moment of a game. It never changes, so undoing is keeping the old one.
typedef LudologHandle LudologPosition;

// How a position stands.
typedef struct LudologStatus {
  uint64_t tick;
  bool over;
  // Whether a cascade goes on, in which only dice are rolled.
  bool settling;
} LudologStatus;

// A search for one player's moves. In a hidden game it knows only that player's view.
typedef LudologHandle LudologOpponent;

// How far an opponent has come.
typedef struct LudologThought {
  // The trial plays that it has finished in this position.
  uint64_t trials;
  // Whether more thinking would change nothing.
  bool sure;
  // Whether it has found no position that fits its view, so that its move is a random one.
  bool blind;
} LudologThought;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// `input`, `limit`, `violation`, `cancelled` or `io`. Like the next two, it lasts until the error
// is closed, and is empty for what is no error.
const char *ludolog_error_kind(LudologError error);

// Every mistake with its place, as the command line prints them.
const char *ludolog_error_message(LudologError error);

// The same as a JSON list, each with its `file`, `line`, `column`, `message`, `notes` and `help`.
const char *ludolog_error_json(LudologError error);

// Releases any handle, and says whether it was open. Closing 0 does nothing.
bool ludolog_close(LudologHandle handle);

// How many handles are open, to find one that was forgotten.
size_t ludolog_open_handles(void);

// The value that a text spells, such as `pos(1, 2)`, as one row of one column.
LudologError ludolog_parse(LudologString text, struct LudologRows *out);

// A value as rules spell it, with any quotes that it needs in a goal.
LudologError ludolog_show(const struct LudologValue *value, struct LudologText *out);

// Compiles rules. The error has every mistake in them.
LudologError ludolog_compile(const struct LudologRules *rules, LudologProgram *out);

// Gives one answer: a value for each `?` and `-` argument. With no such argument, it says that the
// call holds. A faulty answer fails the call. It returns false once the call has failed or is over.
bool ludolog_call_answer(LudologCall call, const struct LudologValue *values, size_t count);

// Makes the step or the question that led to this call fail. `message` may be null.
void ludolog_call_fail(LudologCall call, LudologString message);

// A world before its first tick. `settings` is null or a JSON object: `{"seed": 7, "max_work": 1000000}`.
LudologError ludolog_world_new(LudologProgram program,
                               LudologString settings,
                               LudologWorld *out);

// Opens what `ludolog_world_save` wrote, under the same rules or newer ones.
LudologError ludolog_world_restore(LudologProgram program,
                                   LudologString saved,
                                   LudologString settings,
                                   LudologWorld *out);

// A snapshot. It shares all storage, so it costs next to nothing.
LudologError ludolog_world_copy(LudologWorld world, LudologWorld *out);

// Changes some settings.
LudologError ludolog_world_configure(LudologWorld world, LudologString settings);

// Keeps the state, and follows other rules from the next tick.
LudologError ludolog_world_set_program(LudologWorld world, LudologProgram program);

// Adds `count` rows of `width` values. For a timed relation they are events of the next tick.
// If one is faulty, none is added.
LudologError ludolog_world_insert(LudologWorld world,
                                  LudologString relation,
                                  const struct LudologValue *values,
                                  size_t count,
                                  size_t width);

// Removes a fact that was given, or one of a state by its key, and says whether it was there.
LudologError ludolog_world_remove(LudologWorld world,
                                  LudologString relation,
                                  const struct LudologValue *values,
                                  size_t width,
                                  bool *out);

// Removes all that `ludolog_world_remove` can.
LudologError ludolog_world_clear(LudologWorld world, LudologString relation);

// Plays a tick. A step that fails leaves the world as it was.
LudologError ludolog_world_step(LudologWorld world);

// The latest tick, or -1 before the first.
LudologError ludolog_world_tick(LudologWorld world, int64_t *out);

// Tests one fact.
LudologError ludolog_world_holds(LudologWorld world,
                                 LudologString relation,
                                 const struct LudologValue *values,
                                 size_t width,
                                 bool *out);

// Reads `LUDOLOG_FACTS`, `LUDOLOG_APPEARED` or `LUDOLOG_VANISHED` of a relation.
LudologError ludolog_world_read(LudologWorld world,
                                LudologString relation,
                                uint32_t part,
                                struct LudologRows *out);

// The other columns of the facts that begin with a key of `width` values. It is an index lookup.
LudologError ludolog_world_facts_of(LudologWorld world,
                                    LudologString relation,
                                    const struct LudologValue *key,
                                    size_t width,
                                    struct LudologRows *out);

// The answers to any rule body. The columns are its variables, in order of appearance.
LudologError ludolog_world_query(LudologWorld world, LudologString goal, struct LudologRows *out);

// A proof of a goal, or the reasons that it does not hold.
LudologError ludolog_world_why(LudologWorld world, LudologString goal, struct LudologText *out);

// A number that equal states share, on every platform and in every language.
LudologError ludolog_world_checksum(LudologWorld world, uint64_t *out);

// Its state as text, without its rules.
LudologError ludolog_world_save(LudologWorld world, struct LudologText *out);

// The warnings since the last call. The text is empty if there are none.
LudologError ludolog_world_warnings(LudologWorld world, struct LudologText *out);

// The game that starts at a world's latest tick, or at its tick 0 if it has played none.
LudologError ludolog_game_new(LudologWorld world, LudologGame *out);

// `verb` is `explore`, `solve`, `simulate` or `tune`, and `options` is null or a JSON object:
// `{"plays": 1000, "players": {"bob": "rules"}}`. It gives the JSON of that command.
//
// With an error, `out` may still have what was found until then, so close its handle either way.
LudologError ludolog_game_playtest(LudologGame game,
                                   LudologString verb,
                                   LudologString options,
                                   struct LudologText *out);

// The same for a person: a page of HTML for `simulate`, and otherwise text.
LudologError ludolog_game_report(LudologGame game,
                                 LudologString verb,
                                 LudologString options,
                                 struct LudologText *out);

// Does now what `ludolog_opponent_think` never pauses for: it makes a circuit, or solves a small
// hidden game. That can take seconds, and it says whether it could. `search` may be null.
LudologError ludolog_game_prepare_search(LudologGame game, LudologString search, bool *out);

// The first position.
LudologError ludolog_game_start(LudologGame game, LudologPosition *out);

// The warnings since the last call. The text is empty if there are none.
LudologError ludolog_game_warnings(LudologGame game, struct LudologText *out);

// From any thread, stops the call that is running on a world or a game, or else the next long one.
// A world's copies count as that world, and a game's positions and opponents as that game.
LudologError ludolog_cancel(LudologHandle handle);

// Its tick, and whether it is the end.
LudologError ludolog_position_status(LudologPosition position, struct LudologStatus *out);

// A row for each player who moves now, and then for each die: who it is, the list of its options,
// and the list of their weights, which for a player is empty.
LudologError ludolog_position_choices(LudologPosition position, struct LudologRows *out);

// A row for each legal move of a player, or each outcome of a die.
LudologError ludolog_position_moves(LudologPosition position,
                                    const struct LudologValue *who,
                                    struct LudologRows *out);

// The position after one tick. `moves` has `count` rows of two values: who, and what.
// Whoever has one option may be left out.
LudologError ludolog_position_after(LudologPosition position,
                                    const struct LudologValue *moves,
                                    size_t count,
                                    LudologPosition *out);

// The move of a `random`, `rules` or `search:N` player, or a die's roll. `kind` may be null for
// the first. One seed serves a whole play.
LudologError ludolog_position_choose(LudologPosition position,
                                     const struct LudologValue *who,
                                     LudologString kind,
                                     uint64_t seed,
                                     struct LudologRows *out);

// A row for each player who has a score: who, and how much.
LudologError ludolog_position_scores(LudologPosition position, struct LudologRows *out);

// The facts of `show`, as column, row and text. Unless `who` is null, only what that player may see.
LudologError ludolog_position_board(LudologPosition position,
                                    const struct LudologValue *who,
                                    struct LudologRows *out);

// All that a player knows. Each row has a tick and three lists: what it did, what it sees, and what is legal for it.
LudologError ludolog_position_view(LudologPosition position,
                                   const struct LudologValue *who,
                                   struct LudologRows *out);

// A row for each fact that it carries into later ticks, secrets and all.
LudologError ludolog_position_facts(LudologPosition position, struct LudologRows *out);

// Starts to search for a player's best move. `search` is null, or has options: `search:500,depth=40`.
LudologError ludolog_opponent_new(LudologPosition position,
                                  const struct LudologValue *who,
                                  uint64_t seed,
                                  LudologString search,
                                  LudologOpponent *out);

// Goes on searching for so many seconds, or until it is sure.
LudologError ludolog_opponent_think(LudologOpponent opponent, double seconds);

// Goes on for so many trial plays. The same seed and calls then give the same move.
LudologError ludolog_opponent_think_for_trials(LudologOpponent opponent, uint64_t trials);

// The best move so far. It is legal even before any thinking.
LudologError ludolog_opponent_best(LudologOpponent opponent, struct LudologRows *out);

// How much it has thought, and whether it is sure.
LudologError ludolog_opponent_status(LudologOpponent opponent, struct LudologThought *out);

// Goes to a later position in which its player has a move, and keeps what it has found out.
LudologError ludolog_opponent_move_to(LudologOpponent opponent, LudologPosition position);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* LUDOLOG_H */

#ifndef LUDOLOG_VALUES_H
#define LUDOLOG_VALUES_H

// Values that point at the caller's own memory.

static inline LudologValue ludolog_int(int64_t integer) {
  LudologValue value = {LUDOLOG_INT, integer, 0, NULL, 0, NULL, 0};
  return value;
}

static inline LudologValue ludolog_float(double real) {
  LudologValue value = {LUDOLOG_FLOAT, 0, real, NULL, 0, NULL, 0};
  return value;
}

static inline LudologValue ludolog_symbol(const char *text) {
  LudologValue value = {LUDOLOG_SYMBOL, 0, 0, text, text ? strlen(text) : 0, NULL, 0};
  return value;
}

static inline LudologValue ludolog_list(const LudologValue *items, size_t count) {
  LudologValue value = {LUDOLOG_LIST, 0, 0, NULL, 0, items, count};
  return value;
}

static inline LudologValue ludolog_tuple(const LudologValue *items, size_t count) {
  LudologValue value = {LUDOLOG_TUPLE, 0, 0, NULL, 0, items, count};
  return value;
}

static inline LudologValue ludolog_compound(const char *name, const LudologValue *items, size_t count) {
  LudologValue value = {LUDOLOG_COMPOUND, 0, 0, name, name ? strlen(name) : 0, items, count};
  return value;
}

#endif
