// The C side of the benchmark of hosts.
//
//     bench playtest FILE VERB JSON RUNS   the least seconds of a round, then the result
//     bench frames RULES DATA              the median seconds of a frame, then a sum and a checksum
//
// DATA has lines `RELATION WIDTH n1 n2 ...` and lines `step`. The first group sets the world up.

#define _POSIX_C_SOURCE 200809L
#include "common.h"
#include <time.h>

enum { SNAPSHOTS = 8 };

// Rows to insert. One without a relation is a step.
typedef struct {
  char *relation;
  LudologValue *values;
  size_t count, width;
} Line;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static LudologWorld load(const char *path) {
  LudologRules rules = {.name = path};
  LudologProgram program;
  LudologWorld world;
  OK(ludolog_compile(&rules, &program));
  OK(ludolog_world_new(program, NULL, &world));
  ludolog_close(program);
  return world;
}

static void playtest(const char *path, const char *verb, const char *options, int runs) {
  LudologText result = {0, "", 0};
  double least = 0;
  for (int run = 0; run < runs; run++) {
    ludolog_close(result.handle);
    double start = now();
    LudologWorld world = load(path);
    LudologGame game;
    OK(ludolog_game_new(world, &game));
    OK(ludolog_game_playtest(game, verb, options, &result));
    ludolog_close(game);
    ludolog_close(world);
    double took = now() - start;
    if (run == 0 || took < least) least = took;
  }
  printf("%.9f\n%s\n", least, result.text);
  ludolog_close(result.handle);
}

static Line parse(char *text) {
  size_t spaces = 0;
  for (const char *at = text; *at; at++) spaces += *at == ' ';
  const char *name = strtok(text, " \n");
  EXPECT(name);
  if (same(name, "step")) return (Line){NULL, NULL, 0, 0};
  const char *word = strtok(NULL, " \n");
  EXPECT(word);
  Line line = {strdup(name), calloc(spaces, sizeof(LudologValue)), 0, strtoul(word, NULL, 10)};
  EXPECT(line.relation && line.values && line.width);
  while ((word = strtok(NULL, " \n"))) {
    line.values[line.count++] = ludolog_int(strtoll(word, NULL, 10));
  }
  line.count /= line.width;
  return line;
}

static Line *read_lines(const char *path, size_t *count) {
  FILE *file = fopen(path, "r");
  EXPECT(file);
  Line *lines = NULL;
  char *text = NULL;
  for (size_t room = 0; getline(&text, &room, file) > 0;) {
    lines = realloc(lines, (*count + 1) * sizeof *lines);
    EXPECT(lines);
    lines[(*count)++] = parse(text);
  }
  EXPECT(*count && !lines[*count - 1].relation);
  free(text);
  fclose(file);
  return lines;
}

// Plays the lines up to a step, and gives the one after it.
static const Line *play(LudologWorld world, const Line *line) {
  for (; line->relation; line++) {
    OK(ludolog_world_insert(world, line->relation, line->values, line->count, line->width));
  }
  OK(ludolog_world_step(world));
  return line + 1;
}

static int64_t sum_of(LudologWorld world, const char *relation, uint32_t part) {
  LudologRows rows;
  int64_t sum = 0;
  OK(ludolog_world_read(world, relation, part | LUDOLOG_UNSORTED, &rows));
  for (size_t at = 0; at < rows.count; at++) sum += rows.values[at * rows.width].integer;
  ludolog_close(rows.handle);
  return sum;
}

static int ascending(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

static void frames(const char *rules, const char *data) {
  static const char *const shown[] = {"at", "hp", "engaged", "wounded"};
  size_t count = 0, played = 0;
  Line *lines = read_lines(data, &count);
  double *times = calloc(count, sizeof *times);
  EXPECT(times);
  LudologWorld world = load(rules), snapshots[SNAPSHOTS] = {0};
  int64_t sum = 0;
  for (const Line *line = play(world, lines); line < lines + count; played++) {
    double start = now();
    ludolog_close(snapshots[played % SNAPSHOTS]);
    OK(ludolog_world_copy(world, &snapshots[played % SNAPSHOTS]));
    line = play(world, line);
    for (size_t at = 0; at < COUNT(shown); at++) {
      sum += sum_of(world, shown[at], LUDOLOG_APPEARED);
      sum += sum_of(world, shown[at], LUDOLOG_VANISHED);
    }
    times[played] = now() - start;
  }
  uint64_t checksum;
  OK(ludolog_world_checksum(world, &checksum));
  qsort(times, played, sizeof *times, ascending);
  printf("%.9f\n%" PRId64 " %" PRIu64 "\n", times[played / 2], sum, checksum);
}

int main(int count, char **args) {
  if (count == 6 && same(args[1], "playtest")) {
    playtest(args[2], args[3], args[4], atoi(args[5]));
  } else if (count == 4 && same(args[1], "frames")) {
    frames(args[2], args[3]);
  } else {
    fputs("usage: bench playtest FILE VERB JSON RUNS | bench frames RULES DATA\n", stderr);
    return 2;
  }
  return EXIT_SUCCESS;
}
