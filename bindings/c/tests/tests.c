// Each mistake is an ordinary error, after which the host carries on. It is run in `examples`.

#define _POSIX_C_SOURCE 200809L
#include "common.h"
#include <math.h>
#include <pthread.h>
#include <semaphore.h>

#define FAILS(call, kind, words) fail(call, kind, words, __LINE__)
#define REFUSED(call, words) FAILS(call, "input", words)
#define NO(pointer, call) REFUSED(call, "`" #pointer "` is a null pointer")

static const char *const STOCK = ":- state stock(item -> count: int).  :- dynamic any/1.";
static const char *const ENDLESS = ":- dynamic start/1.  up(X) :- start(X).  up(X + 1) :- up(X).";
// It asks its predicate about each move that is made.
static const char *const DOORS =
    "legal[n](you, Door) :- member(Door, [1, 2]).  over[n] :- does[n](_, _).\n"
    "score[n](you, S) :- does[n](you, Door), host(Door, S).";

static void fail(LudologError error, const char *kind, const char *words, int line) {
  const char *message = ludolog_error_message(error);
  expect(error, "it did not fail", __FILE__, line);
  expect(same(ludolog_error_kind(error), kind), ludolog_error_kind(error), __FILE__, line);
  expect(strstr(message, words), message, __FILE__, line);
  ludolog_close(error);
}

// Handles that are closed after each test.
static LudologHandle kept[32];
static size_t kept_count;

static LudologHandle keep(LudologHandle handle) {
  EXPECT(kept_count < COUNT(kept));
  return kept[kept_count++] = handle;
}

static LudologProgram program_of(const char *text, const LudologPredicate *predicate) {
  LudologRules rules = {.text = text, .predicates = predicate, .predicate_count = !!predicate};
  LudologProgram program;
  OK(ludolog_compile(&rules, &program));
  return keep(program);
}

static LudologWorld world_of(const char *text, const LudologPredicate *predicate) {
  LudologWorld world;
  OK(ludolog_world_new(program_of(text, predicate), NULL, &world));
  return keep(world);
}

static size_t answers(LudologWorld world, const char *goal) {
  LudologRows rows;
  OK(ludolog_world_query(world, goal, &rows));
  ludolog_close(rows.handle);
  return rows.count;
}

typedef struct {
  LudologWorld world;
  LudologGame game;
  LudologPosition position;
  LudologOpponent opponent;
} Table;

static Table sit_down(const LudologPredicate *predicate) {
  LudologValue you = ludolog_symbol("you");
  Table it = {world_of(DOORS, predicate), 0, 0, 0};
  OK(ludolog_game_new(it.world, &it.game));
  OK(ludolog_game_start(keep(it.game), &it.position));
  OK(ludolog_opponent_new(keep(it.position), &you, 0, NULL, &it.opponent));
  keep(it.opponent);
  return it;
}

static const LudologPredicate TWICE = {"host(+N, -M)", twice, NULL, NULL};

static void values_of_every_kind_come_back_as_they_went_in(void) {
  LudologWorld world = world_of(STOCK, NULL);
  LudologValue pair[] = {ludolog_int(INT64_MIN), ludolog_float(2.5)};
  LudologValue items[] = {ludolog_tuple(pair, 2), ludolog_compound("pos", pair, 2),
                          ludolog_symbol("Flabébé"), ludolog_list(NULL, 0), ludolog_symbol("")};
  LudologValue list = ludolog_list(items, COUNT(items));
  LudologRows rows;
  LudologText text;
  OK(ludolog_world_insert(world, "any", &list, 1, 1));
  OK(ludolog_world_read(world, "any", LUDOLOG_FACTS | LUDOLOG_UNSORTED, &rows));
  keep(rows.handle);
  // Rows outlive their world.
  ludolog_close(world);
  EXPECT(rows.count == 1 && rows.width == 1 && same(rows.values->items[2].text, "Flabébé"));
  OK(ludolog_show(rows.values, &text));
  keep(text.handle);
  EXPECT(same(text.text, "[<-9223372036854775808, 2.5>, pos(-9223372036854775808, 2.5), "
                         "'Flabébé', [], '']"));
}

static void a_wrong_type_adds_no_row(void) {
  LudologWorld world = world_of(STOCK, NULL);
  LudologValue cells[] = {ludolog_symbol("axe"), ludolog_int(1), ludolog_symbol("bow"),
                          ludolog_symbol("many")};
  LudologRows rows;
  FAILS(ludolog_world_insert(world, "stock", cells, 2, 2), "violation", "`many` does not fit");
  REFUSED(ludolog_world_insert(world, "stock", cells, 1, 3), "stock");
  REFUSED(ludolog_world_insert(world, "stock", cells, SIZE_MAX, 2), "cannot hold");
  cells[3] = ludolog_float(NAN);
  REFUSED(ludolog_world_insert(world, "stock", cells, 2, 2), "not a finite number");
  cells[3].kind = 99;
  REFUSED(ludolog_world_insert(world, "stock", cells, 2, 2), "99 is no kind of value");
  cells[3].kind = LUDOLOG_OPEN;
  REFUSED(ludolog_world_insert(world, "stock", cells, 2, 2), "open");
  REFUSED(ludolog_world_read(world, "stock", 3, &rows), "3 is no part");
  REFUSED(ludolog_world_configure(world, "{\"seed\": \"x\"}"), "`seed` takes");
  OK(ludolog_world_step(world));
  EXPECT(answers(world, "stock(_, _)") == 0);
  OK(ludolog_world_insert(world, "stock", cells, 1, 2));
  OK(ludolog_world_step(world));
  EXPECT(answers(world, "stock(axe, 1)") == 1);
}

static void faulty_rules_say_where(void) {
  LudologRules rules = {.name = "faulty.dl", .text = "a(1).\nb(Y) :- a(_)."};
  LudologProgram program = 7;
  LudologError error = ludolog_compile(&rules, &program);
  EXPECT(program == 0 && strstr(ludolog_error_json(error), "\"line\":2"));
  REFUSED(error, "faulty.dl:2:3");
}

static void a_closed_handle_and_one_of_another_kind_are_refused(void) {
  Table it = sit_down(&TWICE);
  LudologRows rows = {it.world, NULL, 7, 7};
  LudologWorld copy;
  LudologStatus status;
  REFUSED(ludolog_world_step(it.game), "`world` is a handle of another kind");
  REFUSED(ludolog_world_new(it.world, NULL, &copy), "`program` is a handle of another kind");
  REFUSED(ludolog_position_status(it.opponent, &status), "another kind");
  REFUSED(ludolog_opponent_think(it.position, 0), "another kind");
  REFUSED(ludolog_cancel(it.position), "another kind");
  EXPECT(same(ludolog_error_message(it.world), "") && !ludolog_call_answer(it.world, NULL, 0));

  OK(ludolog_world_copy(it.world, &copy));
  EXPECT(ludolog_close(it.world) && !ludolog_close(it.world) && !ludolog_close(0));
  REFUSED(ludolog_world_step(0), "`world` is closed");
  REFUSED(ludolog_world_query(it.world, "over", &rows), "`world` is closed");
  EXPECT(rows.handle == 0 && rows.count == 0);
  ludolog_close(it.game);
  REFUSED(ludolog_cancel(it.game), "closed");
  OK(ludolog_world_step(keep(copy)));
  OK(ludolog_opponent_think_for_trials(it.opponent, 10));
}

static void null_is_refused_in_compiling_and_in_values(void) {
  LudologProgram program;
  LudologRows rows;
  LudologText text;
  LudologFile no_path = {NULL, (const uint8_t *)"", 0}, no_bytes = {"a.dl", NULL, 1};
  LudologPredicate no_signature = {NULL, twice, NULL, NULL}, no_function = {"f", NULL, NULL, NULL};
  NO(rules, ludolog_compile(NULL, &program));
  NO(out, ludolog_compile(&(LudologRules){.text = ""}, NULL));
  NO(name, ludolog_compile(&(LudologRules){0}, &program));
  NO(files, ludolog_compile(&(LudologRules){"", "", NULL, 1, NULL, 0}, &program));
  NO(path, ludolog_compile(&(LudologRules){"", "", &no_path, 1, NULL, 0}, &program));
  NO(bytes, ludolog_compile(&(LudologRules){"", "", &no_bytes, 1, NULL, 0}, &program));
  NO(predicates, ludolog_compile(&(LudologRules){"", "", NULL, 0, NULL, 1}, &program));
  NO(signature, ludolog_compile(&(LudologRules){"", "", NULL, 0, &no_signature, 1}, &program));
  NO(function, ludolog_compile(&(LudologRules){"", "", NULL, 0, &no_function, 1}, &program));

  LudologValue one = ludolog_int(1), symbol = ludolog_symbol(NULL), list = ludolog_list(NULL, 1);
  LudologValue compound = ludolog_compound(NULL, &one, 1);
  NO(text, ludolog_parse(NULL, &rows));
  NO(out, ludolog_parse("1", NULL));
  NO(value, ludolog_show(NULL, &text));
  NO(out, ludolog_show(&one, NULL));
  NO(text, ludolog_show(&symbol, &text));
  NO(text, ludolog_show(&compound, &text));
  NO(items, ludolog_show(&list, &text));
}

static void null_is_refused_by_worlds(void) {
  LudologProgram program = program_of(STOCK, NULL);
  LudologWorld world = world_of(STOCK, NULL), made;
  LudologValue one = ludolog_int(1);
  LudologRows rows;
  LudologText text;
  bool found;
  OK(ludolog_world_insert(world, "any", &one, 1, 1));
  NO(out, ludolog_world_new(program, NULL, NULL));
  NO(saved, ludolog_world_restore(program, NULL, NULL, &made));
  NO(out, ludolog_world_restore(program, "", NULL, NULL));
  NO(out, ludolog_world_copy(world, NULL));
  OK(ludolog_world_configure(world, NULL));
  NO(relation, ludolog_world_insert(world, NULL, &one, 1, 1));
  NO(values, ludolog_world_insert(world, "any", NULL, 1, 1));
  NO(relation, ludolog_world_remove(world, NULL, &one, 1, &found));
  NO(values, ludolog_world_remove(world, "any", NULL, 1, &found));
  NO(out, ludolog_world_remove(world, "any", &one, 1, NULL));
  NO(relation, ludolog_world_clear(world, NULL));
  NO(out, ludolog_world_tick(world, NULL));
  NO(relation, ludolog_world_holds(world, NULL, &one, 1, &found));
  NO(values, ludolog_world_holds(world, "any", NULL, 1, &found));
  NO(out, ludolog_world_holds(world, "any", &one, 1, NULL));
  NO(relation, ludolog_world_read(world, NULL, LUDOLOG_FACTS, &rows));
  NO(out, ludolog_world_read(world, "any", LUDOLOG_FACTS, NULL));
  NO(relation, ludolog_world_facts_of(world, NULL, &one, 1, &rows));
  NO(key, ludolog_world_facts_of(world, "any", NULL, 1, &rows));
  NO(out, ludolog_world_facts_of(world, "any", &one, 1, NULL));
  NO(goal, ludolog_world_query(world, NULL, &rows));
  NO(out, ludolog_world_query(world, "any(X)", NULL));
  NO(goal, ludolog_world_why(world, NULL, &text));
  NO(out, ludolog_world_why(world, "any(1)", NULL));
  NO(out, ludolog_world_checksum(world, NULL));
  NO(out, ludolog_world_save(world, NULL));
  NO(out, ludolog_world_warnings(world, NULL));
  EXPECT(answers(world, "any(1)") == 1);
}

static void null_is_refused_by_games(void) {
  Table it = sit_down(&TWICE);
  LudologValue you = ludolog_symbol("you"), move[] = {you, ludolog_int(1)};
  LudologHandle made;
  LudologRows rows;
  LudologText text;
  NO(out, ludolog_game_new(it.world, NULL));
  NO(verb, ludolog_game_playtest(it.game, NULL, NULL, &text));
  NO(out, ludolog_game_playtest(it.game, "solve", NULL, NULL));
  NO(verb, ludolog_game_report(it.game, NULL, NULL, &text));
  NO(out, ludolog_game_report(it.game, "solve", NULL, NULL));
  NO(out, ludolog_game_start(it.game, NULL));
  NO(out, ludolog_game_prepare_search(it.game, NULL, NULL));
  NO(out, ludolog_game_warnings(it.game, NULL));
  NO(out, ludolog_position_status(it.position, NULL));
  NO(out, ludolog_position_choices(it.position, NULL));
  NO(who, ludolog_position_moves(it.position, NULL, &rows));
  NO(out, ludolog_position_moves(it.position, &you, NULL));
  NO(moves, ludolog_position_after(it.position, NULL, 1, &made));
  NO(out, ludolog_position_after(it.position, move, 1, NULL));
  NO(who, ludolog_position_choose(it.position, NULL, NULL, 0, &rows));
  NO(out, ludolog_position_choose(it.position, &you, NULL, 0, NULL));
  NO(out, ludolog_position_scores(it.position, NULL));
  NO(out, ludolog_position_board(it.position, NULL, NULL));
  NO(who, ludolog_position_view(it.position, NULL, &rows));
  NO(out, ludolog_position_view(it.position, &you, NULL));
  NO(out, ludolog_position_facts(it.position, NULL));
  NO(who, ludolog_opponent_new(it.position, NULL, 0, NULL, &made));
  NO(out, ludolog_opponent_new(it.position, &you, 0, NULL, NULL));
  NO(out, ludolog_opponent_best(it.opponent, NULL));
  NO(out, ludolog_opponent_status(it.opponent, NULL));
  OK(ludolog_opponent_think_for_trials(it.opponent, 100));
  OK(ludolog_opponent_best(it.opponent, &rows));
  keep(rows.handle);
  EXPECT(rows.values->integer == 2);
}

static void text_that_is_not_utf8_is_refused(void) {
  LudologWorld world = world_of(STOCK, NULL);
  LudologValue latin = ludolog_symbol("caf\xe9");
  LudologProgram program;
  REFUSED(ludolog_compile(&(LudologRules){.text = latin.text}, &program), "`text` is not UTF-8");
  REFUSED(ludolog_world_clear(world, latin.text), "`relation` is not UTF-8");
  REFUSED(ludolog_world_insert(world, "any", &latin, 1, 1), "`text` is not UTF-8");
  latin.length--;
  OK(ludolog_world_insert(world, "any", &latin, 1, 1));
  EXPECT(answers(world, "any(caf)") == 1);
}

static void a_value_that_contains_itself_meets_a_limit(void) {
  LudologWorld world = world_of(STOCK, NULL);
  LudologValue both[2];
  both[0] = both[1] = ludolog_list(both, 2);
  FAILS(ludolog_world_insert(world, "any", both, 1, 1), "limit", "nested");
  EXPECT(answers(world, "any(_)") == 0);
}

// Goes wrong in the way that its input names, and otherwise answers 7.
static void faulty(void *latest, const LudologValue *inputs, size_t count, LudologCall call) {
  LudologValue two[] = {ludolog_int(7), ludolog_int(7)};
  *(LudologCall *)latest = call;
  EXPECT(count == 1);
  if (same(inputs->text, "fails")) ludolog_call_fail(call, "out of cheese");
  if (same(inputs->text, "mute")) ludolog_call_fail(call, NULL);
  if (same(inputs->text, "null")) EXPECT(!ludolog_call_answer(call, NULL, 1));
  if (same(inputs->text, "closes")) ludolog_close(call);
  ludolog_call_answer(call, two, same(inputs->text, "wide") ? 2 : 1);
}

static void a_failing_predicate_fails_its_step_and_no_more(void) {
  LudologCall latest;
  LudologPredicate predicate = {"host(+How, -N)", faulty, &latest, NULL};
  LudologWorld world = world_of(
      ":- dynamic asks/1.  :- state got(-> n).  got[n](N) :- asks(How), host(How, N).", &predicate);
  const char *ways[][2] = {{"fails", "out of cheese"}, {"mute", "a host predicate failed"},
                           {"null", "`values` is a null pointer"}, {"closes", "`call` is closed"},
                           {"wide", "2 values instead of 1"}};
  int64_t tick;
  OK(ludolog_world_step(world));
  for (size_t at = 0; at < COUNT(ways); at++) {
    LudologValue how = ludolog_symbol(ways[at][0]);
    OK(ludolog_world_insert(world, "asks", &how, 1, 1));
    REFUSED(ludolog_world_step(world), ways[at][1]);
    OK(ludolog_world_clear(world, "asks"));
  }
  LudologValue well = ludolog_symbol("well");
  OK(ludolog_world_insert(world, "asks", &well, 1, 1));
  OK(ludolog_world_step(world));
  OK(ludolog_world_tick(world, &tick));
  EXPECT(tick == 1 && answers(world, "got(7)") == 1);
  EXPECT(!ludolog_call_answer(latest, &well, 1));
}

static void count_release(void *count) { ++*(int *)count; }

static void a_context_is_released_once_when_nothing_can_ask(void) {
  int released = 0;
  LudologPredicate both[] = {{NULL, twice, &released, count_release},
                             {"host(+N, -M)", twice, &released, count_release}};
  LudologProgram program;
  NO(signature, ludolog_compile(&(LudologRules){"", "", NULL, 0, both, 2}, &program));
  NO(out, ludolog_compile(&(LudologRules){"", "", NULL, 0, both + 1, 1}, NULL));
  REFUSED(ludolog_compile(&(LudologRules){"", "(", NULL, 0, both + 1, 1}, &program), "error");
  EXPECT(released == 4);
  LudologWorld world;
  program = program_of("", both + 1);
  OK(ludolog_world_new(program, NULL, &world));
  ludolog_close(program);
  EXPECT(answers(world, "host(2, 4)") == 1 && released == 4);
  ludolog_close(world);
  EXPECT(released == 5);
}

static void steps_its_world(void *world, const LudologValue *inputs, size_t count,
                            LudologCall call) {
  REFUSED(ludolog_world_step(*(LudologWorld *)world), "`world` is in use");
  twice(NULL, inputs, count, call);
}

static void a_predicate_cannot_use_its_world(void) {
  LudologWorld world;
  world = world_of("", &(LudologPredicate){"host(+N, -M)", steps_its_world, &world, NULL});
  EXPECT(answers(world, "host(2, 4)") == 1);
}

static void looks_at_its_game(void *table, const LudologValue *inputs, size_t count,
                              LudologCall call) {
  const Table *it = table;
  LudologRows rows;
  LudologPosition start;
  REFUSED(ludolog_position_scores(it->position, &rows), "inside a host predicate");
  REFUSED(ludolog_game_start(it->game, &start), "inside a host predicate");
  REFUSED(ludolog_opponent_think_for_trials(it->opponent, 1), "inside a host predicate");
  twice(NULL, inputs, count, call);
}

static void a_predicate_cannot_use_its_game(void) {
  Table it = {0};
  it = sit_down(&(LudologPredicate){"host(+N, -M)", looks_at_its_game, &it, NULL});
  LudologValue move[] = {ludolog_symbol("you"), ludolog_int(2)};
  LudologPosition end;
  LudologRows scores;
  OK(ludolog_position_after(it.position, move, 1, &end));
  OK(ludolog_position_scores(keep(end), &scores));
  keep(scores.handle);
  EXPECT(scores.count == 1 && scores.values[1].real == 4);
}

static void a_limit_leaves_the_world_usable(void) {
  LudologWorld world = world_of(ENDLESS, NULL);
  LudologValue zero = ludolog_int(0);
  LudologRows rows;
  OK(ludolog_world_configure(world, "{\"max_rounds\": 100}"));
  OK(ludolog_world_insert(world, "start", &zero, 1, 1));
  FAILS(ludolog_world_read(world, "up", LUDOLOG_FACTS, &rows), "limit", "max_rounds");
  OK(ludolog_world_clear(world, "start"));
  EXPECT(answers(world, "up(_)") == 0);
}

static void signals(void *running, const LudologValue *inputs, size_t count, LudologCall call) {
  sem_post(running);
  twice(NULL, inputs, count, call);
}

typedef struct {
  sem_t running;
  LudologHandle handle;
} Watch;

static void *cancel_once_running(void *given) {
  Watch *watch = given;
  sem_wait(&watch->running);
  OK(ludolog_cancel(watch->handle));
  return NULL;
}

static void another_thread_cancels_a_world(void) {
  Watch watch;
  pthread_t thread;
  LudologRows rows;
  sem_init(&watch.running, 0, 0);
  watch.handle = world_of("up(1).  up(X + 1) :- up(X), host(X, _).",
                          &(LudologPredicate){"host(+N, -M)", signals, &watch.running, NULL});
  EXPECT(pthread_create(&thread, NULL, cancel_once_running, &watch) == 0);
  FAILS(ludolog_world_read(watch.handle, "up", LUDOLOG_FACTS, &rows), "cancelled", "cancelled");
  pthread_join(thread, NULL);
  OK(ludolog_world_configure(watch.handle, "{\"max_rounds\": 5000}"));
  FAILS(ludolog_world_read(watch.handle, "up", LUDOLOG_FACTS, &rows), "limit", "max_rounds");
}

static void another_thread_cancels_a_playtest(void) {
  Watch watch;
  pthread_t thread;
  LudologText text;
  sem_init(&watch.running, 0, 0);
  watch.handle = sit_down(&(LudologPredicate){"host(+N, -M)", signals, &watch.running, NULL}).game;
  EXPECT(pthread_create(&thread, NULL, cancel_once_running, &watch) == 0);
  FAILS(ludolog_game_playtest(watch.handle, "simulate", "{\"plays\": 1000000000}", &text),
        "cancelled", "cancelled");
  keep(text.handle);
  pthread_join(thread, NULL);
  OK(ludolog_game_playtest(watch.handle, "simulate", "{\"plays\": 10}", &text));
  keep(text.handle);
  EXPECT(strstr(text.text, "\"plays\":10,"));
}

static void files_in_memory_keep_rules_off_the_disk(void) {
  const char *first = ":- include('more.dl').", *more = "gem(ruby).";
  LudologFile files[] = {{"main.dl", (const uint8_t *)first, strlen(first)},
                         {"more.dl", (const uint8_t *)more, strlen(more)}};
  LudologProgram program;
  LudologWorld world;
  OK(ludolog_compile(&(LudologRules){"main.dl", NULL, files, 2, NULL, 0}, &program));
  OK(ludolog_world_new(keep(program), NULL, &world));
  EXPECT(answers(keep(world), "gem(ruby)") == 1);

  LudologRules on_disk = {.text = ":- include('duel.dl')."};
  OK(ludolog_compile(&on_disk, &program));
  keep(program);
  on_disk.files = files;
  FAILS(ludolog_compile(&on_disk, &program), "io", "duel.dl");
  FAILS(ludolog_compile(&(LudologRules){"duel.dl", NULL, files, 2, NULL, 0}, &program), "io",
        "duel.dl");
}

static void ten_thousand_worlds_leave_nothing(void) {
  LudologProgram program = program_of(STOCK, NULL);
  for (int at = 0; at < 10000; at++) {
    LudologWorld world, copy;
    LudologValue row[] = {ludolog_symbol("axe"), ludolog_int(at)};
    LudologRows rows;
    OK(ludolog_world_new(program, NULL, &world));
    OK(ludolog_world_insert(world, "stock", row, 1, 2));
    OK(ludolog_world_step(world));
    OK(ludolog_world_copy(world, &copy));
    OK(ludolog_world_read(copy, "stock", LUDOLOG_FACTS, &rows));
    EXPECT(rows.values[1].integer == at && ludolog_open_handles() == 4);
    EXPECT(ludolog_close(world) && ludolog_close(copy) && ludolog_close(rows.handle));
  }
}

int main(void) {
  void (*const tests[])(void) = {
      values_of_every_kind_come_back_as_they_went_in,
      a_wrong_type_adds_no_row,
      faulty_rules_say_where,
      a_closed_handle_and_one_of_another_kind_are_refused,
      null_is_refused_in_compiling_and_in_values,
      null_is_refused_by_worlds,
      null_is_refused_by_games,
      text_that_is_not_utf8_is_refused,
      a_value_that_contains_itself_meets_a_limit,
      a_failing_predicate_fails_its_step_and_no_more,
      a_context_is_released_once_when_nothing_can_ask,
      a_predicate_cannot_use_its_world,
      a_predicate_cannot_use_its_game,
      a_limit_leaves_the_world_usable,
      another_thread_cancels_a_world,
      another_thread_cancels_a_playtest,
      files_in_memory_keep_rules_off_the_disk,
      ten_thousand_worlds_leave_nothing,
  };
  for (size_t at = 0; at < COUNT(tests); at++) {
    tests[at]();
    while (kept_count) ludolog_close(kept[--kept_count]);
    // A leak checker cannot see a forgotten handle, as the library still points at it.
    EXPECT(ludolog_open_handles() == 0);
  }
  printf("%zu tests of C passed\n", COUNT(tests));
  return EXIT_SUCCESS;
}
