// A game loop with rollback. Red plays here, and Blue's keys arrive some ticks late. The loop plays
// on without them, and when one comes it goes back to a snapshot and plays those ticks again. Each
// tick's checksum must end up as that of a run in which nothing was late.
//
//     cc rollback.c $(pkg-config --cflags --libs ludolog) -o rollback && ./rollback

#include <inttypes.h>
#include <ludolog.h>
#include <stdio.h>
#include <stdlib.h>

enum { TICKS = 120, LATEST = 8, KEPT = LATEST + 1 };

typedef enum { WAIT, LEFT, RIGHT, STRIKE } Key;

static void check(LudologError error) {
  if (error) {
    fprintf(stderr, "%s\n", ludolog_error_message(error));
    exit(EXIT_FAILURE);
  }
}

// Stands in for the players and the network.
static uint32_t roll(uint32_t sides) {
  static uint32_t state = 1;
  state = state * 1664525u + 1013904223u;
  return (state >> 16) % sides;
}

static void press(LudologWorld world, const char *fighter, Key key) {
  LudologValue row[] = {ludolog_symbol(fighter), ludolog_int(key == LEFT ? -1 : 1)};
  if (key == STRIKE) {
    check(ludolog_world_insert(world, "strike", row, 1, 1));
  } else if (key != WAIT) {
    check(ludolog_world_insert(world, "walk", row, 1, 2));
  }
}

// Plays one tick, and gives the checksum after it.
static uint64_t play(LudologWorld world, Key red, Key blue) {
  uint64_t checksum;
  press(world, "red", red);
  press(world, "blue", blue);
  check(ludolog_world_step(world));
  check(ludolog_world_checksum(world, &checksum));
  return checksum;
}

static void draw(LudologWorld world, int frame) {
  LudologRows rows;
  check(ludolog_world_query(world, "at(Fighter, X), hp(Fighter, Hp)", &rows));
  printf("frame %3d", frame);
  for (size_t at = 0; at < rows.count; at++) {
    const LudologValue *row = rows.values + at * rows.width;
    printf("  %s at %" PRId64 " with %" PRId64, row[0].text, row[1].integer, row[2].integer);
  }
  printf("\n");
  ludolog_close(rows.handle);
}

int main(void) {
  LudologRules rules = {.name = "duel.dl"};
  LudologProgram program;
  LudologWorld world, straight;
  check(ludolog_compile(&rules, &program));
  check(ludolog_world_new(program, NULL, &world));
  check(ludolog_world_step(world));
  check(ludolog_world_copy(world, &straight));

  Key red[TICKS], blue[TICKS];
  int arrival[TICKS];
  for (int tick = 0; tick < TICKS; tick++) {
    red[tick] = (Key)roll(4);
    blue[tick] = (Key)roll(4);
    arrival[tick] = tick + (int)roll(LATEST + 1);
    if (arrival[tick] >= TICKS) arrival[tick] = TICKS - 1;
  }

  // The world before each of the latest ticks. Until Blue's key is heard, Blue is taken to wait.
  LudologWorld snapshots[KEPT] = {0};
  Key heard[TICKS] = {WAIT};
  uint64_t checksums[TICKS];
  int replayed = 0;
  for (int now = 0; now < TICKS; now++) {
    int first = now;
    for (int tick = now; tick >= 0 && tick >= now - LATEST; tick--) {
      if (arrival[tick] == now && blue[tick] != heard[tick]) {
        heard[tick] = blue[tick];
        first = tick;
      }
    }
    if (first < now) {
      ludolog_close(world);
      check(ludolog_world_copy(snapshots[first % KEPT], &world));
      replayed += now - first;
    }
    for (int tick = first; tick <= now; tick++) {
      ludolog_close(snapshots[tick % KEPT]);
      check(ludolog_world_copy(world, &snapshots[tick % KEPT]));
      checksums[tick] = play(world, red[tick], heard[tick]);
    }
    if (now % 30 == 29) draw(world, now);
  }

  for (int tick = 0; tick < TICKS; tick++) {
    if (play(straight, red[tick], blue[tick]) != checksums[tick]) {
      fprintf(stderr, "out of step at tick %d\n", tick);
      return EXIT_FAILURE;
    }
  }
  printf("%d ticks were played again; all %d checksums agree, and end as %016" PRIx64 "\n",
         replayed, TICKS, checksums[TICKS - 1]);

  for (int at = 0; at < KEPT; at++) ludolog_close(snapshots[at]);
  ludolog_close(world);
  ludolog_close(straight);
  ludolog_close(program);
  return ludolog_open_handles() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
