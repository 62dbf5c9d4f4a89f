// Checks for the tests of advice, which end the program at the first failure.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(...)                                                                                \
  ((__VA_ARGS__)                                                                                   \
       ? (void)0                                                                                   \
       : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #__VA_ARGS__), exit(1)))

// The statement must throw a weft::Error whose message has this text.
#define EXPECT_ERROR(text, ...)                                                                    \
  try {                                                                                            \
    (void)(__VA_ARGS__);                                                                           \
    EXPECT(!"an error");                                                                           \
  } catch (const weft::Error &error) {                                                             \
    if (!strstr(error.what(), text))                                                               \
      fprintf(stderr, "%s\n", error.what());                                                       \
    EXPECT(strstr(error.what(), text));                                                            \
  }
