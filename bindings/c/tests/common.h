// What the programs that test and time the library share.

#ifndef COMMON_H
#define COMMON_H

#include <inttypes.h>
#include <ludolog.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

// Unlike `assert`, no flag takes it away.
#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
#define OK(call) succeed(call, __FILE__, __LINE__)

static inline void expect(bool holds, const char *what, const char *file, int line) {
  if (!holds) {
    fprintf(stderr, "%s:%d: %s\n", file, line, what);
    exit(EXIT_FAILURE);
  }
}

static inline void succeed(LudologError error, const char *file, int line) {
  if (error) expect(false, ludolog_error_message(error), file, line);
}

static inline bool same(const char *a, const char *b) { return strcmp(a, b) == 0; }

// `twice(+N, -M)`
static inline void twice(void *context, const LudologValue *inputs, size_t count,
                         LudologCall call) {
  (void)context;
  EXPECT(count == 1);
  LudologValue result = inputs->kind == LUDOLOG_INT ? ludolog_int(2 * inputs->integer)
                                                    : ludolog_float(2 * inputs->real);
  ludolog_call_answer(call, &result, 1);
}

// Fails with its context as the message.
static inline void broken(void *context, const LudologValue *inputs, size_t count,
                          LudologCall call) {
  (void)inputs, (void)count;
  ludolog_call_fail(call, (const char *)context);
}

#endif
