create table if not exists llm_usage (
  request_id uuid primary key,
  model varchar(100) not null,
  prompt_tokens integer not null,
  completion_tokens integer not null,
  used_at timestamp with time zone not null
);

-- request_id is not unique here: that each charge is stored once is @Durable's doing.
create table if not exists llm_charge (
  id bigint generated always as identity primary key,
  request_id uuid not null,
  account varchar(64) not null,
  tokens integer not null
);
