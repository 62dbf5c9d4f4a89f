CC = weft-cc
CFLAGS = -O2

quota: main.o quota.o
	$(CC) $^ -o $@
