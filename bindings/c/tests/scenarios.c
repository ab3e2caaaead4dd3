// Prints one line for each command of `table.tsv` in the current folder.

#define _POSIX_C_SOURCE 200809L
#include "common.h"

// Leaves a command at its first error.
#define TRY(call)                \
  do {                           \
    LudologError error = (call); \
    if (error) return error;     \
  } while (0)

static LudologWorld world, snapshot;
static LudologProgram program;
static LudologGame game;
static LudologPosition position;

// Handles and memory that last until the end of a command.
static struct Kept {
  LudologHandle handle;
  void *memory;
} *kept;
static size_t kept_count;

static void keep(LudologHandle handle, void *memory) {
  kept = realloc(kept, (kept_count + 1) * sizeof *kept);
  EXPECT(kept);
  kept[kept_count++] = (struct Kept){handle, memory};
}

static void release_kept(void) {
  while (kept_count) {
    ludolog_close(kept[--kept_count].handle);
    free(kept[kept_count].memory);
  }
}

static LudologValue *room_for(size_t count) {
  LudologValue *values = calloc(count + 1, sizeof *values);
  EXPECT(values);
  keep(0, values);
  return values;
}

static LudologError replace(LudologHandle *old, LudologHandle fresh) {
  ludolog_close(*old);
  *old = fresh;
  return 0;
}

static LudologError say(const char *text) {
  puts(text);
  return 0;
}

static LudologError say_text(LudologText text) {
  keep(text.handle, NULL);
  for (const char *at = text.text; *at; at++) {
    if (*at == '\n') {
      fputs(" | ", stdout);
    } else {
      putchar(*at);
    }
  }
  return say("");
}

static LudologError say_value(LudologValue value) {
  LudologText text;
  TRY(ludolog_show(&value, &text));
  return say_text(text);
}

static LudologError say_rows(LudologRows rows) {
  keep(rows.handle, NULL);
  LudologValue *lists = room_for(rows.count);
  for (size_t at = 0; at < rows.count; at++) {
    lists[at] = ludolog_list(rows.values + at * rows.width, rows.width);
  }
  return say_value(ludolog_list(lists, rows.count));
}

static LudologError parse(const char *text, LudologValue *value) {
  LudologRows rows;
  TRY(ludolog_parse(text, &rows));
  keep(rows.handle, NULL);
  *value = *rows.values;
  return 0;
}

// A list of lists, as rows that follow each other.
static LudologError parse_rows(const char *text, LudologRows *rows) {
  LudologValue list;
  TRY(parse(text, &list));
  size_t width = list.count ? list.items->count : 0;
  LudologValue *values = room_for(list.count * width);
  for (size_t at = 0; at < list.count; at++) {
    EXPECT(list.items[at].count == width);
    for (size_t cell = 0; cell < width; cell++) {
      values[at * width + cell] = list.items[at].items[cell];
    }
  }
  *rows = (LudologRows){0, values, list.count, width};
  return 0;
}

static LudologError load(const char *path, LudologProgram *loaded) {
  LudologPredicate predicates[] = {{"twice(+N, -M)", twice, NULL, NULL},
                                   {"broken(+N)", broken, "broken", NULL}};
  LudologRules rules = {.name = path, .predicates = predicates, .predicate_count = 2};
  return ludolog_compile(&rules, loaded);
}

static LudologError step(void) {
  int64_t tick;
  TRY(ludolog_world_step(world));
  TRY(ludolog_world_tick(world, &tick));
  return say_value(ludolog_int(tick));
}

static LudologError after(const LudologValue *moves, size_t count) {
  LudologPosition next;
  TRY(ludolog_position_after(position, moves, count, &next));
  return replace(&position, next);
}

static LudologError think(const LudologValue *who, uint64_t seed, uint64_t trials) {
  LudologOpponent opponent;
  LudologRows best;
  TRY(ludolog_opponent_new(position, who, seed, NULL, &opponent));
  keep(opponent, NULL);
  TRY(ludolog_opponent_think_for_trials(opponent, trials));
  TRY(ludolog_opponent_best(opponent, &best));
  keep(best.handle, NULL);
  return say_value(*best.values);
}

static LudologError playout(uint64_t seed) {
  enum { MOST = 100000 };
  LudologValue *moves = room_for(2 * MOST);
  for (size_t count = 0;;) {
    LudologRows choices, chosen;
    TRY(ludolog_position_choices(position, &choices));
    keep(choices.handle, NULL);
    if (choices.count == 0) return say_rows((LudologRows){0, moves, count, 2});
    EXPECT(count + choices.count <= MOST);
    for (size_t at = 0; at < choices.count; at++, count++) {
      const LudologValue *who = choices.values + at * choices.width;
      TRY(ludolog_position_choose(position, who, "random", seed, &chosen));
      keep(chosen.handle, NULL);
      moves[2 * count] = *who;
      moves[2 * count + 1] = *chosen.values;
    }
    TRY(after(moves + 2 * (count - choices.count), choices.count));
  }
}

// The commands whose answer is `ok`.
static LudologError change(const char *verb, const char *const *args) {
  LudologHandle made;
  if (same(verb, "world") || same(verb, "rules")) {
    LudologProgram loaded;
    TRY(load(args[0], &loaded));
    made = 0;
    LudologError error = same(verb, "world") ? ludolog_world_new(loaded, args[1], &made)
                                             : ludolog_world_set_program(world, loaded);
    if (error) {
      ludolog_close(loaded);
      return error;
    }
    if (made) replace(&world, made);
    return replace(&program, loaded);
  }
  if (same(verb, "configure")) return ludolog_world_configure(world, args[0]);
  if (same(verb, "clear")) return ludolog_world_clear(world, args[0]);
  if (same(verb, "insert")) {
    LudologRows rows;
    TRY(parse_rows(args[1], &rows));
    return ludolog_world_insert(world, args[0], rows.values, rows.count, rows.width);
  }
  if (same(verb, "copy")) {
    TRY(ludolog_world_copy(world, &made));
    return replace(&snapshot, made);
  }
  if (same(verb, "rollback")) {
    TRY(ludolog_world_copy(snapshot, &made));
    return replace(&world, made);
  }
  if (same(verb, "reopen")) {
    LudologText saved;
    TRY(ludolog_world_save(world, &saved));
    keep(saved.handle, NULL);
    TRY(ludolog_world_restore(program, saved.text, NULL, &made));
    return replace(&world, made);
  }
  EXPECT(same(verb, "game"));
  TRY(ludolog_game_new(world, &made));
  replace(&game, made);
  TRY(ludolog_game_start(game, &made));
  return replace(&position, made);
}

static LudologError run(const char *verb, const char *const *args) {
  LudologRows rows;
  LudologText text;
  LudologValue value;
  if (same(verb, "step")) return step();
  if (same(verb, "playout")) return playout(strtoull(args[0], NULL, 10));
  if (same(verb, "remove") || same(verb, "holds")) {
    bool found;
    TRY(parse(args[1], &value));
    TRY((same(verb, "holds") ? ludolog_world_holds : ludolog_world_remove)(
        world, args[0], value.items, value.count, &found));
    return say(found ? "true" : "false");
  }
  if (same(verb, "checksum")) {
    uint64_t checksum;
    TRY(ludolog_world_checksum(world, &checksum));
    printf("%016" PRIx64 "\n", checksum);
    return 0;
  }
  if (same(verb, "why")) {
    TRY(ludolog_world_why(world, args[0], &text));
    return say_text(text);
  }
  if (same(verb, "playtest")) {
    LudologError error = ludolog_game_playtest(game, args[0], args[1], &text);
    if (error) ludolog_close(text.handle);
    return error ? error : say_text(text);
  }
  if (same(verb, "moves")) {
    TRY(parse(args[0], &value));
    TRY(ludolog_position_moves(position, &value, &rows));
    keep(rows.handle, NULL);
    return say_value(ludolog_list(rows.values, rows.count));
  }
  if (same(verb, "after")) {
    LudologStatus status;
    TRY(parse_rows(args[0], &rows));
    TRY(after(rows.values, rows.count));
    TRY(ludolog_position_status(position, &status));
    return say_value(ludolog_int((int64_t)status.tick));
  }
  if (same(verb, "think")) {
    TRY(parse(args[0], &value));
    return think(&value, strtoull(args[1], NULL, 10), strtoull(args[2], NULL, 10));
  }

  if (same(verb, "facts")) {
    TRY(ludolog_world_read(world, args[0], LUDOLOG_FACTS, &rows));
  } else if (same(verb, "appeared")) {
    TRY(ludolog_world_read(world, args[0], LUDOLOG_APPEARED, &rows));
  } else if (same(verb, "vanished")) {
    TRY(ludolog_world_read(world, args[0], LUDOLOG_VANISHED, &rows));
  } else if (same(verb, "of")) {
    TRY(parse(args[1], &value));
    TRY(ludolog_world_facts_of(world, args[0], value.items, value.count, &rows));
  } else if (same(verb, "query")) {
    TRY(ludolog_world_query(world, args[0], &rows));
  } else if (same(verb, "scores")) {
    TRY(ludolog_position_scores(position, &rows));
  } else if (same(verb, "board")) {
    TRY(ludolog_position_board(position, NULL, &rows));
  } else if (same(verb, "view")) {
    TRY(parse(args[0], &value));
    TRY(ludolog_position_view(position, &value, &rows));
  } else {
    TRY(change(verb, args));
    return say("ok");
  }
  return say_rows(rows);
}

int main(void) {
  FILE *table = fopen("table.tsv", "r");
  EXPECT(table);
  char *line = NULL;
  for (size_t room = 0; getline(&line, &room, table) > 0;) {
    line[strcspn(line, "\n")] = 0;
    if (!*line || *line == '#') continue;
    const char *args[] = {"", "", ""};
    char *tab = strchr(line, '\t');
    for (size_t at = 0; tab; at++, tab = strchr(tab, '\t')) {
      *tab++ = 0;
      if (at < COUNT(args)) args[at] = tab;
    }
    LudologError error = run(line, args);
    if (error) {
      const char *message = ludolog_error_message(error);
      printf("error %s: %.*s\n", ludolog_error_kind(error), (int)strcspn(message, "\n"), message);
      ludolog_close(error);
    }
    release_kept();
  }
  free(line);
  fclose(table);
  return EXIT_SUCCESS;
}
