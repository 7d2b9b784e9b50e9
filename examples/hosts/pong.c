/* Plays two matches of Pong side by side, with no toolchain at run time.
 *
 *     runs build examples/pong --emit lib --out pong.a
 *     cc examples/hosts/pong.c pong.a -I. -o pong && ./pong
 */
#include <stdio.h>

#include "pong.h"

int main(void) {
    static pong_scratch scratch;
    pong_state matches[2];
    pong_requires inputs = pong_default_requires;
    pong_produces outputs;

    for (int seed = 0; seed < 2; seed++) {
        if (pong_init(&matches[seed], seed, &scratch) != pong_OK) return 1;
    }
    /* The left player holds their stick up for a minute. */
    inputs.left_stick = 1;
    for (int tick = 0; tick < 60 * pong_TICK_RATE; tick++) {
        for (int seed = 0; seed < 2; seed++) {
            if (pong_tick(&matches[seed], &inputs, &outputs, &scratch) != pong_OK) return 1;
        }
    }
    for (int seed = 0; seed < 2; seed++) {
        const pong_state *match = &matches[seed];
        printf("%d to %d, with the ball at %.6f\n", (int)match->left.score, (int)match->right.score,
               match->ball.position.x);
    }
    return 0;
}
