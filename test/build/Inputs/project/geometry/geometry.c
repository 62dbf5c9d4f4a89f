static int square(int side) { return side * side; }
int cube(int side) { return square(side) * side; }
