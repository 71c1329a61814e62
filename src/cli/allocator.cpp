// Replaces operator new and delete in the program, though not for users of the library. With glibc's, a
// backfill over many partitions spends a fifth of its time in malloc.
#include <mimalloc-new-delete.h>
