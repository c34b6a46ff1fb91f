-- The work of one durable pool. Format 1.
create table ${table} (
  task_instance varchar(100) not null,
  task_name varchar(100) not null,
  task_data character varying not null,
  execution_time timestamp with time zone not null,
  picked boolean not null default false,
  picked_by varchar(50),
  last_heartbeat timestamp with time zone,
  last_success timestamp with time zone,
  last_failure timestamp with time zone,
  consecutive_failures integer not null default 0,
  version bigint not null default 1,
  enqueued_at timestamp with time zone not null,
  crashes integer not null default 0,
  last_error varchar(1000),
  primary key (task_instance, task_name),
  -- The index for claiming. As a constraint it is made with the table or not at all.
  unique (picked, execution_time, task_instance, task_name)
);
