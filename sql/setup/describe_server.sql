SELECT current_setting('server_version_num') AS version,
       current_setting('server_encoding')    AS encoding,
       session_user                          AS login;
