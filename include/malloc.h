/* An old home of the heap's functions. */
#ifndef _MALLOC_H
#define _MALLOC_H

#include <stdlib.h>

#endif
