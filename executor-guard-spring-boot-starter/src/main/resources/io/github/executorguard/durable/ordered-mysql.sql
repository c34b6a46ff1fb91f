-- The second table of a durable pool that is ordered, on MySQL or MariaDB. Its calls wait here for
-- their key's turn. Times are in UTC.
create table ${table}_ordered (
  task_key varbinary(1020) not null,
  seq bigint not null auto_increment,
  task_instance varchar(100) not null,
  task_name varchar(100) not null,
  task_data longtext not null,
  execution_time datetime(6) not null,
  enqueued_at datetime(6) not null,
  primary key (task_key, seq),
  -- Not unique: InnoDB checks a unique index under gap locks, which would block callers.
  index (task_instance),
  index (seq)
) engine = InnoDB character set utf8mb4 collate utf8mb4_bin;
