-- The work of one durable pool. Format 1.
create table ${table} (
  task_instance varchar(100) not null,
  task_name varchar(100) not null,
  task_data text not null,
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
  primary key (task_instance, task_name)
) with (autovacuum_vacuum_scale_factor = 0.02);

create index on ${table} (picked, execution_time);
