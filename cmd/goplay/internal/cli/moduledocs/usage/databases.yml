mysql_db:
  example: {name: Make the shop's database, mysql_db: {name: shop, encoding: utf8mb4, login_unix_socket: /run/mysqld/mysqld.sock}}
  returns:
    db: [str, "The names, separated by spaces."]
    db_list: [list, The names.]
    executed_commands: &commands [list, The statements or the command that changed something.]
mysql_query:
  example: {name: Count the late orders, mysql_query: {login_db: shop, query: SELECT count(*) FROM orders WHERE days > %s, positional_args: [3]}}
  returns:
    query_result: [list, The rows of each query.]
    rowcount: [list, How many rows each query gave or changed.]
    executed_queries: [list, The queries with their arguments filled in.]
    execution_time_ms: &times [list, How long each query took.]
mysql_user:
  example: {name: Let the shop use its database, mysql_user: {name: shop, password: "{{ shop_password }}", priv: "shop.*:ALL"}}
  returns:
    user: [str, The user.]
    msg: [str, The last thing that was done.]
    password_changed: [bool, Whether the way to log in was changed.]
    attributes: [dict, The account's attributes.]
postgresql_db:
  example: {name: Make the shop's database, postgresql_db: {name: shop, owner: shop}}
  returns:
    db: [str, The database.]
    executed_commands: *commands
postgresql_ext:
  example: {name: Add trigram search, postgresql_ext: {name: pg_trgm, login_db: shop}}
  returns:
    prev_version: [str, "The version that was installed, or empty text."]
    version: [str, The version that is installed now.]
    queries: &statements [list, The statements that were run.]
postgresql_privs:
  example: {name: Let the reports read every table, postgresql_privs: {login_db: shop, roles: reports, privs: SELECT, objs: ALL_IN_SCHEMA}}
  returns:
    queries: *statements
postgresql_query:
  example: {name: Count the late orders, postgresql_query: {login_db: shop, query: SELECT count(*) FROM orders WHERE days > %s, positional_args: [3]}}
  returns:
    query: [str, The last query with its arguments filled in.]
    query_result: [list, "Its rows, or an empty mapping."]
    query_all_results: [list, The same for each query.]
    statusmessage: [str, "The server's word for the last query, such as `UPDATE 2`."]
    rowcount: [int, How many rows all of them gave or changed.]
    execution_time_ms: *times
postgresql_user:
  example: {name: Make the shop's role, postgresql_user: {name: shop, password: "{{ shop_password }}"}}
  returns:
    user: [str, The role.]
    user_removed: [bool, Whether an existing role was removed.]
    queries: *statements
