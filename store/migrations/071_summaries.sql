-- What a model wrote of a conversation's turns, from the first to `through`.
create table summaries (
  conversation_id text not null references conversations on delete cascade,
  through integer not null,
  text text not null,
  primary key (conversation_id, through)
);
