<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.executorguard</groupId>
    <artifactId>executor-guard-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>executor-guard-samples</artifactId>
  <name>executor-guard-samples</name>
  <description>Runnable applications and benchmarks. Never published.</description>
  <packaging>pom</packaging>

  <properties>
    <spring-boot.version>${spring-boot-4.version}</spring-boot.version>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>
</project>
