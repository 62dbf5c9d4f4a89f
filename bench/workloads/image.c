// Image codecs at work: plain C, tight numeric loops, small helpers that are meant to be inlined.
#include <stdio.h>
#include <stdlib.h>

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#include <stb/stb_image.h>
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

enum { SIDE = 96, CHANNELS = 3 };

static unsigned char pixels[SIDE * SIDE * CHANNELS], file[2 * sizeof pixels];
static int fileSize;

static void appendToFile(void *unused, void *bytes, int size) {
  (void)unused;
  memcpy(file + fileSize, bytes, (size_t)size);
  fileSize += size;
}

static unsigned long decodeFile(void) {
  int width, height, channels;
  unsigned char *decoded = stbi_load_from_memory(file, fileSize, &width, &height, &channels, 0);
  if (!decoded)
    abort();
  unsigned long sum = 0;
  for (int i = 0; i < width * height * channels; ++i)
    sum += decoded[i];
  stbi_image_free(decoded);
  fileSize = 0;
  return sum;
}

int main(int argc, char **argv) {
  const long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
  for (unsigned i = 0; i < sizeof pixels; ++i)
    pixels[i] = (unsigned char)(i / CHANNELS % SIDE * (i % CHANNELS + 1) + (i * 2654435761u >> 29));
  unsigned long total = 0;
  for (int round = 0; round < rounds; ++round) {
    stbi_write_png_to_func(appendToFile, NULL, SIDE, SIDE, CHANNELS, pixels, 0);
    total += decodeFile();
    stbi_write_jpg_to_func(appendToFile, NULL, SIDE, SIDE, CHANNELS, pixels, 90);
    total += decodeFile();
  }
  printf("%lu\n", total);
}
