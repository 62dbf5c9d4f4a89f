#pragma once

// Runs each body as a fiber, in turn, until all have yielded `turns` times, and then ends them.
// `between` is called on the thread's own stack after every switch.
void schedule(void (*const (&bodies)[2])(), int turns, void (*between)());

// In a fiber.
void yieldFiber();
