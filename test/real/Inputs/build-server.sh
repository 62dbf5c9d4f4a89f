#!/usr/bin/env bash
# build-server.sh redis|nginx [BUILD...]: makes ./BUILD, which is plain, exact or light. By default all.
set -euo pipefail
server=$1
builds=("${@:2}")
((${#builds[@]})) || builds=(plain exact light)
declare -A compilers=([plain]=$WEFT_CLANG [exact]=weft-cc [light]="weft-cc --weft-light")

# The libraries that come with Redis, Lua among them, stay as the first build made them.
build_redis() {
  rm -f redis/src/*.o
  make -C redis/src redis-server CC="$1" OPTIMIZATION=-O1 DEBUG= USE_SYSTEM_JEMALLOC=yes USE_SYSTEMD=no
  mv redis/src/redis-server "$2"
}

build_nginx() {
  local unused=(charset gzip ssi userid access auth_basic mirror autoindex geo map split_clients referer
    rewrite proxy fastcgi uwsgi scgi grpc memcached limit_conn limit_req empty_gif browser
    upstream_{hash,ip_hash,least_conn,random,keepalive,zone})
  [[ -f nginx/Makefile ]] ||
    (cd nginx && CFLAGS=-O1 ./configure --with-cc="$WEFT_CLANG" --without-pcre --without-http-cache \
      $(printf -- '--without-http_%s_module ' "${unused[@]}"))
  find nginx/objs -name '*.o' -delete
  make -C nginx -f objs/Makefile binary CC="$1" CFLAGS=-O1
  mv nginx/objs/nginx "$2"
}

[[ -d $server ]] || "$(dirname "$0")/../../../scripts/fetch-source" "$server"
for build in "${builds[@]}"; do
  "build_$server" "${compilers[$build]}" "$build"
done
