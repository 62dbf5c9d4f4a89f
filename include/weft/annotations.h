/* Marks that steer weaving from the source. They need no library, and other compilers ignore them.
 *
 *   WEFT_TAG("io") void flush(void);      selected by the pointcut tag:io
 *   class WEFT_TAG("model") Cart { ... }; tags every method
 *   WEFT_SKIP int hot(int);               never woven; on a class, none of its methods is
 */
#ifndef WEFT_ANNOTATIONS_H
#define WEFT_ANNOTATIONS_H

#ifdef __clang__
#define WEFT_TAG(name) __attribute__((annotate("weft.tag:" name)))
#define WEFT_SKIP __attribute__((annotate("weft.skip")))
#else
#define WEFT_TAG(name)
#define WEFT_SKIP
#endif

#endif
