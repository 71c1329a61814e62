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
  };
}

}  // namespace tarn::query
