// Keeps count of the bytes that a user has stored.
#pragma once

// Returns the new total, or -1 if it would not fit in an int.
int addToQuota(int used, int bytes);
