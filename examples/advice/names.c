// Builds a list of names. One of its allocations is not checked, which `weft sweep` finds.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct name {
  struct name *next;
  char *text;
};

static struct name *prepend(struct name *list, const char *text) {
  struct name *name = malloc(sizeof *name);
  if (!name) {
    perror("names");
    exit(1);
  }
  name->next = list;
  name->text = malloc(strlen(text) + 1);
  strcpy(name->text, text);
  return name;
}

int main(void) {
  for (struct name *name = prepend(prepend(NULL, "weft"), "warp"); name; name = name->next)
    puts(name->text);
}
