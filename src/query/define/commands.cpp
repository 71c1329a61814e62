#include "query/commands/command.h"
#include "query/define/statements.h"

namespace tarn::query {

std::vector<Command> DefinitionCommands() {
  return {
      {"create database", define::CreateDatabase},
      {"create schema", define::CreateDatabase},
      {"alter database", define::AlterDatabase},
      {"alter schema", define::AlterDatabase},
      {"drop database", define::DropDatabase},
      {"drop schema", define::DropDatabase},
      {"create table", define::CreateTable},
      {"alter table", define::AlterTable},
      {"drop table", define::DropTable},
      {"create or replace table", define::ReplaceTable},
      {"comment on", define::Comment},
      {"create view", define::CreateView},
      {"create or replace view", define::ReplaceView},
      {"alter view", define::AlterView},
      {"drop view", define::DropView},
      {"show databases", define::ShowDatabases},
      {"show schemas", define::ShowDatabases},
      {"show tables", define::ShowTables},
      {"show all", define::ShowAllTables},
      {"show views", define::ShowViews},
      {"show partitions", define::ShowPartitions},
      {"show columns", define::ShowColumns},
      {"show fields from", define::ShowFields},
      {"show fields in", define::ShowFields},
      {"show tblproperties", define::ShowProperties},
      {"show create table", define::ShowCreateTable},
      {"show create view", define::ShowCreateTable},
      {"show create materialized view", define::ShowCreateTable},
      {"show create database", define::ShowCreateDatabase},
      {"show create schema", define::ShowCreateDatabase},
      {"describe", define::Describe},
      {"desc", define::Describe},
  };
}

}  // namespace tarn::query
