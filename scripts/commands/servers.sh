# Run a throwaway PostgreSQL and Temporal on this machine, for ./dev inbox --cluster
need service servers
exec "$deps/service/bin/python" tests/service/servers.py
