create table if not exists llm_usage (
  request_id uuid primary key,
  model varchar(100) not null,
  prompt_tokens integer not null,
  completion_tokens integer not null,
  used_at timestamp with time zone not null
);
