-- The work of one durable pool, on MySQL or MariaDB. Format 1. Times are in UTC.
create table ${table} (
  task_instance varchar(100) not null,
  task_name varchar(100) not null,
  task_data longtext not null,
  execution_time datetime(6) not null,
  picked boolean not null default false,
  picked_by varchar(50),
  last_heartbeat datetime(6),
  last_success datetime(6),
  last_failure datetime(6),
  consecutive_failures integer not null default 0,
  version bigint not null default 1,
  enqueued_at datetime(6) not null,
  crashes integer not null default 0,
  last_error varchar(1000),
  primary key (task_instance, task_name),
  -- Claims name this index.
  index due (picked, execution_time)
) engine = InnoDB character set utf8mb4 collate utf8mb4_bin;
