int cube(int side);
int main(void) { return cube(2) + cube(3) == 35 ? 0 : 1; }
