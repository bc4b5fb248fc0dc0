/* A small seeded random generator (SplitMix64) for simulation. Never use it for a secret. */
#ifndef BASE_RNG_H
#define BASE_RNG_H

#include <stdint.h>

typedef struct rng {
    uint64_t state;
} rng;

static inline uint64_t rng_next(rng *random)
{
    uint64_t mixed = random->state += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return mixed ^ mixed >> 31;
}

/* From 0 up to, but not including, `limit`. */
static inline uint32_t rng_below(rng *random, uint32_t limit)
{
    return (uint32_t)((rng_next(random) >> 32) * limit >> 32);
}

/* From 0 up to, but not including, 1. */
static inline double rng_unit(rng *random)
{
    return (double)(rng_next(random) >> 11) / 9007199254740992.0;
}

#endif
