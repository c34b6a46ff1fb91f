create table receipts (id varchar(40));
create table charges (id varchar(40), attempt varchar(40));
