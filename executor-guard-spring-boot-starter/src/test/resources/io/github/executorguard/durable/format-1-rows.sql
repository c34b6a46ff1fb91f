-- A table and rows as the first release stored them. Every later release must serve these.
create table durable_billing (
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
);

insert into durable_billing values
  ('1', 'charge', '{"format":1,"payload":"waiting"}', '2025-01-01 00:00:00+00', false, null, null,
   null, null, 0, 1, '2025-01-01 00:00:00+00', 0, null),
  ('2', 'charge', '{"format":1,"payload":"crashed"}', '2025-01-01 00:00:00+00', true, 'gone',
   '2025-01-01 00:00:01+00', null, null, 0, 2, '2025-01-01 00:00:00+00', 0, null),
  ('3', 'charge', '{"format":1,"payload":"dead"}', '9999-01-01 00:00:00+00', false, null, null,
   null, '2025-01-01 00:10:00+00', 10, 21, '2025-01-01 00:00:00+00', 0, 'declined');
