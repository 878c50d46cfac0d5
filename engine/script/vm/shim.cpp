// Gives C names to the functions inside Luau that `layout.rs` declares. None of them runs the collector.
#include <cstddef>

struct lua_State;
struct lua_TValue;
struct LuaTable;
struct TString;
struct LuauBuffer;
struct Closure;
struct Proto;
struct UpVal;
struct Udata;
union GCObject;

LuaTable* luaH_new(lua_State*, int, int);
const lua_TValue* luaH_get(LuaTable*, const lua_TValue*);
lua_TValue* luaH_set(lua_State*, LuaTable*, const lua_TValue*);
void luaH_clear(LuaTable*);
TString* luaS_newlstr(lua_State*, const char*, size_t);
LuauBuffer* luaB_newbuffer(lua_State*, size_t);
lua_State* luaE_newthread(lua_State*);
Closure* luaF_newLclosure(lua_State*, int, LuaTable*, Proto*);
Closure* luaF_newCclosure(lua_State*, int, LuaTable*);
UpVal* luaF_findupval(lua_State*, lua_TValue*);
void luaF_close(lua_State*, lua_TValue*);
void luaD_reallocCI(lua_State*, int);
void luaD_growstack(lua_State*, int);
int luaG_getline(Proto*, int);
void luaC_barrierf(lua_State*, GCObject*, GCObject*);
void luaC_barrierback(lua_State*, GCObject*, GCObject**);
Udata* luaU_newudata(lua_State*, size_t, int);

extern "C" {
LuaTable* tallow_new_table(lua_State* L, int array, int hash) { return luaH_new(L, array, hash); }
const lua_TValue* tallow_table_get(LuaTable* table, const lua_TValue* key) { return luaH_get(table, key); }
lua_TValue* tallow_table_slot(lua_State* L, LuaTable* table, const lua_TValue* key) { return luaH_set(L, table, key); }
void tallow_clear_table(LuaTable* table) { luaH_clear(table); }
TString* tallow_new_string(lua_State* L, const char* bytes, size_t size) { return luaS_newlstr(L, bytes, size); }
LuauBuffer* tallow_new_buffer(lua_State* L, size_t size) { return luaB_newbuffer(L, size); }
lua_State* tallow_new_thread(lua_State* L) { return luaE_newthread(L); }
Closure* tallow_new_closure(lua_State* L, int n, LuaTable* env, Proto* p) { return luaF_newLclosure(L, n, env, p); }
Closure* tallow_new_c_closure(lua_State* L, int n, LuaTable* env) { return luaF_newCclosure(L, n, env); }
UpVal* tallow_open_upvalue(lua_State* L, lua_TValue* slot) { return luaF_findupval(L, slot); }
void tallow_close_upvalues(lua_State* L, lua_TValue* from) { luaF_close(L, from); }
void tallow_resize_calls(lua_State* L, int size) { luaD_reallocCI(L, size); }
void tallow_grow_stack(lua_State* L, int more) { luaD_growstack(L, more); }
int tallow_line(Proto* p, int pc) { return luaG_getline(p, pc); }
void tallow_barrier(lua_State* L, GCObject* holder, GCObject* held) { luaC_barrierf(L, holder, held); }
void tallow_barrier_back(lua_State* L, GCObject* holder, GCObject** list) { luaC_barrierback(L, holder, list); }
Udata* tallow_new_userdata(lua_State* L, size_t size, int tag) { return luaU_newudata(L, size, tag); }
}
