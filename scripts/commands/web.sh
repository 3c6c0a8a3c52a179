# Build the web example and serve it on this machine: web [PORT]
source scripts/commands/js.sh
exec python3 -m http.server --bind 127.0.0.1 --directory build-web "${1:-8000}"
