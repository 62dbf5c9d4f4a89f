// Lua's hardened library raises errors through woven functions, and scripts catch them and go on.
// FLAGS: -llua5.4
// NEEDS: host-libraries it links a library that was built for this machine
// EXIT: 0
// CALLS: check_number 200
// CALLS: note_error 100
// PARENT: check_number run_script
// PARENT: note_error run_script
// PARENT: after_script main
// ENDS: check_number jump 100
// ENDS: check_number return 100
#include <lua5.4/lauxlib.h>
#include <lua5.4/lualib.h>

static int errors;

int check_number(lua_State *lua) {
  lua_pushinteger(lua, luaL_checkinteger(lua, 1));
  return 1;
}

int note_error(lua_State *lua) {
  errors++;
  return 0;
}

// gsub puts C frames under the call that follows an error.
__attribute__((noinline)) int run_script(lua_State *lua) {
  return luaL_dostring(lua,
                       "for n = 1, 200 do\n"
                       "  if not pcall(check, n % 2 == 0 and n or {}) then\n"
                       "    string.gsub('a', '.', function() string.gsub('b', '.', note) end)\n"
                       "  end\n"
                       "end");
}

__attribute__((noinline)) void after_script(void) { printf("errors %d\n", errors); }

int main(void) {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  lua_register(lua, "check", check_number);
  lua_register(lua, "note", note_error);
  int failed = run_script(lua);
  after_script();
  return failed;
}
