complete --command aid --arguments '(aid --complete (commandline -opc)[2..] (commandline -ct | string collect --allow-empty))'
